#include "stats/group.h"

#include <string.h>

static struct stats_entry *group_under(struct stats_tree *groups, struct stats_entry *parent,
                                       const struct stats_class *cls)
{
    STATS_EACH_CHILD (group, parent)
        if (stats_class_equal(group->cls, cls))
            return group;
    return stats_tree_add(groups, parent, cls, "", 0);
}

/* A group of one is a copy, with even the values that no rule merges. A second member drops those,
 * so that it doesn't matter which came first. */
static bool keep_only_merged(struct stats_tree *groups, struct stats_entry *group)
{
    size_t row_size = group->cls->count * sizeof *group->values;
    uint64_t *first = arena_allocate(&groups->memory, row_size);

    if (!first)
        return false;

    memcpy(first, group->values, row_size);
    memset(group->values, 0, row_size);
    stats_merge(group->cls, group->values, first);
    return true;
}

static bool join(struct stats_tree *groups, struct stats_entry *group,
                 const struct stats_entry *member)
{
    if (group->members == 0) {
        group->name = member->name;
        group->freed = member->freed;
        memcpy(group->values, member->values, group->cls->count * sizeof *group->values);
    } else {
        if (group->members == 1 && !keep_only_merged(groups, group))
            return false;

        group->name = "*";
        group->freed &= member->freed;
        stats_merge(group->cls, group->values, member->values);
    }
    group->members += member->members ? member->members : 1;
    return true;
}

static bool group_children(struct stats_tree *groups, enum grouping grouping,
                           struct stats_entry *parent, const struct stats_entry *entry)
{
    const struct stats_class *cls = NULL;
    struct stats_entry *group = NULL;

    STATS_EACH_CHILD (child, entry) {
        if (!group || child->cls != cls) {
            cls = child->cls;
            group = group_under(groups, parent, cls);
        }
        if (!group || !join(groups, group, child) ||
            !group_children(groups, grouping, grouping == GROUPING_AGG ? group : parent, child))
            return false;
    }
    return true;
}

ucs_status_t stats_group(const struct stats_tree *from, enum grouping grouping,
                         struct stats_tree *groups)
{
    struct stats_entry *root = stats_tree_add(groups, NULL, from->root->cls, "", 0);

    groups->unix_ns = from->unix_ns;
    if (!root || !join(groups, root, from->root) ||
        !group_children(groups, grouping, root, from->root))
        return UCS_ERR_NO_MEMORY;
    return UCS_OK;
}
