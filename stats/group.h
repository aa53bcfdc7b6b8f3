/* Merges the entries of a tree into groups, by their classes' own rules. It never calls malloc. */
#ifndef IOTREE_STATS_GROUP_H
#define IOTREE_STATS_GROUP_H

#include "config/dumps.h"
#include "stats/tree.h"

/* Fills an empty tree with an entry for each path of classes (GROUPING_AGG), or for each class,
 * right under the root (GROUPING_SUMMARY), in the order of their first members. A group of one has
 * its member's name and a larger one is named "*"; it is freed if all its members are.
 *
 * It borrows names and classes from `from`. The caller frees it whatever the result. */
ucs_status_t stats_group(const struct stats_tree *from, enum grouping grouping,
                         struct stats_tree *groups);

#endif
