#include "mpi/job_wide.h"

#include "schema/process.h"
#include "stats/codec.h"
#include "stats/missing.h"

#include <errno.h>
#include <limits.h>

static bool copy_mount(struct stats_tree *tree, struct stats_entry *mount)
{
    const struct stats_entry *type = stats_entry_child(mount, &filesystem_class);
    const struct stats_class *cls = stats_tree_adopt(tree, mount->cls);
    struct stats_entry *copy =
        cls ? stats_tree_find_or_add(tree, tree->root, cls, mount->name) : NULL;

    if (!copy)
        return false;

    stats_merge(cls, copy->values, mount->values);
    mount->values[MOUNT_FOLDED_CALLS] = 0;
    return !type || stats_tree_find_or_add(tree, copy, &filesystem_class, type->name);
}

static bool copy_branch(struct stats_tree *tree, const struct stats_entry *branch)
{
    const struct stats_class *cls = stats_tree_adopt(tree, branch->cls);
    struct stats_entry *copy =
        cls ? stats_tree_find_or_add(tree, tree->root, cls, branch->name) : NULL;

    return copy && stats_tree_merge(tree, copy, branch) == UCS_OK;
}

static bool take_from(struct stats_entry *process, struct stats_tree *tree)
{
    struct stats_entry **link = &process->first_child;

    process->last_child = NULL;
    for (struct stats_entry *child; (child = *link);) {
        if ((child->cls->flags & STATS_FOREIGN) || stats_entry_is(child, &stats_missing_class)) {
            if (!copy_branch(tree, child))
                return false;
            *link = child->next;
            continue;
        }

        if (stats_entry_is(child, &mount_class) && !copy_mount(tree, child))
            return false;
        process->last_child = child;
        link = &child->next;
    }
    return true;
}

static void send_tree(struct team *team, const struct stats_tree *tree, int to)
{
    const struct mpi *mpi = team->mpi;
    struct buffer bytes = {0};

    if (tree->root)
        stats_encode(tree, &bytes);
    if (bytes.failed || bytes.size > INT_MAX)
        team_fail(team, ENOMEM);

    int64_t size = team->error ? 0 : (int64_t)bytes.size;

    team_check(team, mpi->Send(&size, 1, mpi->int64, to, 0, team->comm));
    team_check(team, mpi->Send(bytes.bytes, (int)size, mpi->byte, to, 0, team->comm));
    buffer_free(&bytes);
}

/* Without room the message is still taken, and reported as cut. */
static void receive_tree(struct team *team, struct stats_tree *tree, int from)
{
    const struct mpi *mpi = team->mpi;
    struct stats_tree theirs = {0};
    struct buffer bytes = {0};
    int64_t size = 0;

    team_check(team, mpi->Recv(&size, 1, mpi->int64, from, 0, team->comm, mpi->no_status));

    char *room = buffer_reserve(&bytes, (size_t)size);
    struct cursor in = cursor_over(room, (size_t)size);

    team_check(team, mpi->Recv(room, room ? (int)size : 0, mpi->byte, from, 0, team->comm,
                               mpi->no_status));
    if (size > 0 && !team->error &&
        (stats_decode(&in, &theirs) != UCS_OK ||
         stats_tree_merge(tree, tree->root, theirs.root) != UCS_OK))
        team_fail(team, ENOMEM);

    stats_tree_free(&theirs);
    buffer_free(&bytes);
}

void job_wide_reduce(struct team *team, struct stats_entry *process, struct stats_tree *tree)
{
    int64_t rank = team->job->rank;

    if (!stats_tree_add(tree, NULL, &stats_root_class, "", 0) ||
        (process && !take_from(process, tree)))
        team_fail(team, ENOMEM);

    /* Trees differ in size, which MPI_Reduce can't serve: this is its binomial tree by hand. */
    for (int64_t step = 1; step < team->job->size; step *= 2) {
        if (rank & step) {
            send_tree(team, tree, (int)(rank - step));
            return;
        }
        if (rank + step < team->job->size)
            receive_tree(team, tree, (int)(rank + step));
    }
}
