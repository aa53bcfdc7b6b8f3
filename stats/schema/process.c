#include "stats/schema/process.h"

#include "base/compiler.h"

#include <string.h>

/* The child of the entry's class that agrees with it on a counter of `cls`, or a new one. */
static struct stats_entry *match_by(struct stats_tree *tree, struct stats_entry *parent,
                                    const struct stats_entry *entry, const struct stats_class *cls,
                                    uint32_t counter)
{
    const struct stats_class *adopted = stats_tree_adopt(tree, entry->cls);
    uint64_t wanted = stats_entry_value(entry, cls, counter);

    if (!adopted)
        return NULL;

    STATS_EACH_CHILD (child, parent)
        if (stats_entry_is(child, cls) && stats_entry_value(child, cls, counter) == wanted &&
            stats_class_equal(child->cls, adopted))
            return child;
    return stats_tree_add(tree, parent, adopted, entry->name);
}

static bool absorb_program(struct stats_tree *into, const struct stats_entry *program)
{
    const char *owner = program->parent->name;
    struct stats_entry *home =
        strcmp(owner, into->root->name) == 0
            ? into->root
            : stats_tree_find_or_add(into, into->root, &stats_root_class, owner);
    struct stats_entry *twin =
        home ? match_by(into, home, program, &process_class, PROCESS_START) : NULL;

    if (twin && stats_entry_value(program, &process_class, PROCESS_END) >=
                    stats_entry_value(twin, &process_class, PROCESS_END))
        memcpy(twin->values, program->values, twin->cls->count * sizeof *twin->values);

    STATS_EACH_CHILD (child, program)
        if (twin && !stats_tree_merge_under(into, twin, child))
            return false;
    return twin != NULL;
}

static uint64_t epoch_number(const struct stats_entry *entry)
{
    return stats_entry_is(entry, &epoch_class)
               ? stats_entry_value(entry, &epoch_class, EPOCH_NUMBER)
               : 0;
}

/* Two processes' epochs come in the same order, so a search goes on from where the last ended. */
struct epoch_search {
    struct stats_entry *last;
    uint64_t highest; /* of the numbers that there were before */
};

static struct stats_entry *epoch_from(struct stats_entry *child, uint64_t number)
{
    while (child && epoch_number(child) != number)
        child = child->next;
    return child;
}

static struct stats_entry *match_epoch(struct stats_tree *into, const struct stats_entry *epoch,
                                       struct epoch_search *search)
{
    uint64_t number = epoch_number(epoch);

    if (!search->last)
        STATS_EACH_CHILD (child, into->root)
            search->highest = MAX(search->highest, epoch_number(child));

    bool may_be_known = number && number <= search->highest;
    struct stats_entry *found = may_be_known ? epoch_from(search->last, number) : NULL;

    if (!found && may_be_known)
        found = epoch_from(into->root->first_child, number);
    if (!found)
        found = stats_tree_add(into, into->root, stats_tree_adopt(into, epoch->cls), epoch->name);
    return search->last = found;
}

static struct stats_entry *place_for(struct stats_tree *into, const struct stats_entry *entry,
                                     struct epoch_search *epochs)
{
    if (stats_entry_is(entry, &epoch_class))
        return match_epoch(into, entry, epochs);
    if (stats_entry_is(entry, &rank_class))
        return match_by(into, into->root, entry, &rank_class, RANK_JOB_KEY);

    size_t entries = into->entries;
    struct stats_entry *place = stats_tree_twin(into, into->root, entry);

    if (place && into->entries > entries)
        place->freed = entry->freed;
    return place;
}

static bool absorb_child(struct stats_tree *into, const struct stats_entry *child,
                         struct epoch_search *epochs)
{
    if (stats_entry_is(child, &process_class))
        return absorb_program(into, child);
    if (stats_entry_is(child, &stats_root_class))
        return process_absorb(into, child);

    struct stats_entry *place = place_for(into, child, epochs);

    return place && stats_tree_merge(into, place, child) == UCS_OK;
}

bool process_absorb(struct stats_tree *into, const struct stats_entry *process)
{
    struct epoch_search epochs = {0};

    if (!stats_tree_root(into, process->name))
        return false;

    STATS_EACH_CHILD (child, process)
        if (!absorb_child(into, child, &epochs))
            return false;
    return true;
}
