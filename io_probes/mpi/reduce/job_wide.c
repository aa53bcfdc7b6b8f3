#include "io_probes/mpi/reduce/team.h"

#include "stats/codec.h"
#include "stats/missing.h"
#include "stats/schema/calls.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/stacks.h"

#include <errno.h>
#include <limits.h>

static bool is_job_wide(const struct stats_entry *entry)
{
    return (entry->cls->flags & STATS_FOREIGN) || stats_entry_is(entry, &stats_missing_class) ||
           stats_entry_is(entry, &directory_class) || stats_entry_is(entry, &latencies_class) ||
           stats_entry_is(entry, &stacks_class);
}

static bool take_from(struct stats_entry *from, struct stats_tree *tree, struct stats_entry *into);

/* A mount, or `system`, stays with its rank as well. */
static bool take_from_place(struct stats_entry *place, struct stats_tree *tree,
                            struct stats_entry *into)
{
    const struct stats_entry *type = stats_entry_child(place, &filesystem_class);
    struct stats_entry *copy = stats_tree_twin(tree, into, place);

    if (!copy || (type && !stats_tree_twin(tree, copy, type)))
        return false;

    stats_merge(copy->cls, copy->values, place->values);
    if (stats_entry_is(place, &mount_class))
        place->values[MOUNT_FOLDED_CALLS] = 0;
    return take_from(place, tree, copy);
}

/* Its counters and its files stay with the rank. */
static bool take_from_phase(struct stats_entry *phase, struct stats_tree *tree,
                            struct stats_entry *into)
{
    struct stats_entry *copy = stats_tree_twin(tree, into, phase);

    return copy && take_from(phase, tree, copy) && calls_add_rank_spread(tree, copy);
}

static bool take_from(struct stats_entry *from, struct stats_tree *tree, struct stats_entry *into)
{
    struct stats_entry **link = &from->first_child;

    from->last_child = NULL;
    for (struct stats_entry *child; (child = *link);) {
        if (is_job_wide(child)) {
            if (!stats_tree_merge_under(tree, into, child))
                return false;
            *link = child->next;
            continue;
        }

        if ((stats_entry_is(child, &mount_class) || stats_entry_is(child, &system_class)) &&
            !take_from_place(child, tree, into))
            return false;
        if ((stats_entry_is(child, &phases_class) || stats_entry_is(child, &phase_class)) &&
            !take_from_phase(child, tree, into))
            return false;
        from->last_child = child;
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

    if (!stats_tree_root(tree, "") || (process && !take_from(process, tree, tree->root)) ||
        !calls_add_rank_spread(tree, tree->root))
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
