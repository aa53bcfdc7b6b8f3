#include "io_probes/mpi/reduce/team.h"

#include "stats/codec.h"
#include "stats/missing.h"
#include "stats/schema/calls.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/stacks.h"

#include <errno.h>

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

static void pack_tree(void *tree, struct buffer *out)
{
    stats_encode(tree, out);
}

static bool absorb_tree(void *context, struct cursor in)
{
    struct stats_tree *tree = context;
    struct stats_tree theirs = {0};
    bool fits = stats_decode(&in, &theirs) == UCS_OK &&
                stats_tree_merge(tree, tree->root, theirs.root) == UCS_OK;

    stats_tree_free(&theirs);
    return fits;
}

void job_wide_reduce(struct team *team, struct stats_entry *process, struct stats_tree *tree)
{
    if (!stats_tree_root(tree, "") || (process && !take_from(process, tree, tree->root)) ||
        !calls_add_rank_spread(tree, tree->root))
        team_fail(team, ENOMEM);
    team_gather(team, &(struct gathering){pack_tree, absorb_tree, tree});
}
