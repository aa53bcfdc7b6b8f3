#include "stats/group.h"

#include <string.h>

static struct stats_entry *group_under(struct stats_tree *groups, struct stats_entry *parent,
                                       const struct stats_class *cls)
{
    STATS_EACH_CHILD (group, parent)
        if (stats_class_equal(group->cls, cls))
            return group;
    return stats_tree_add(groups, parent, cls, "");
}

static void join(struct stats_tree *groups, struct stats_entry *group,
                 const struct stats_entry *member)
{
    size_t row_size = group->cls->count * sizeof *group->values;
    uint64_t *first = group->members == 1 ? stats_tree_allocate(groups, row_size) : NULL;

    /* A group of one is a copy, with even the values that no rule merges. A second member drops
     * those, so that it doesn't matter which came first. */
    if (first) {
        memcpy(first, group->values, row_size);
        stats_merge(group->cls, memset(group->values, 0, row_size), first);
    }

    if (group->members == 0) {
        group->name = member->name;
        group->freed = member->freed;
        memcpy(group->values, member->values, row_size);
    } else {
        group->name = "*";
        group->freed &= member->freed;
        stats_merge(group->cls, group->values, member->values);
    }
    group->members += member->members ? member->members : 1;
}

static void group_children(struct stats_tree *groups, enum grouping grouping,
                           struct stats_entry *parent, const struct stats_entry *entry)
{
    const struct stats_class *cls = NULL;
    struct stats_entry *group = NULL;

    STATS_EACH_CHILD (child, entry) {
        if (!group || child->cls != cls) {
            cls = child->cls;
            group = group_under(groups, parent, cls);
        }
        if (!group)
            return;

        join(groups, group, child);
        group_children(groups, grouping, grouping == GROUPING_AGG ? group : parent, child);
    }
}

ucs_status_t stats_group(const struct stats_tree *from, enum grouping grouping,
                         struct stats_tree *groups)
{
    struct stats_entry *root = stats_tree_add(groups, NULL, from->root->cls, "");

    groups->unix_ns = from->unix_ns;
    if (root) {
        join(groups, root, from->root);
        group_children(groups, grouping, root, from->root);
    }
    return groups->failed ? UCS_ERR_NO_MEMORY : UCS_OK;
}
