/* Periods: a process's counts can be cut by time, at no cost to an update. Every shard belongs to
 * one period, so after a change each lane makes new shards for the nodes that it touches. Only
 * classes with STATS_BY_PERIOD are cut; the others count in the first. */
#ifndef IOTREE_STATS_PERIOD_H
#define IOTREE_STATS_PERIOD_H

#include "stats/tree.h"

/* Every number between these two is an epoch. */
#define PERIOD_ORDINARY UINT32_C(0)
#define PERIOD_LATE UINT32_MAX /* after the counts were sealed for the job's log */

/* Which shards a snapshot reads. */
struct stats_scope {
    uint32_t first_period;
    uint32_t last_period;

    /* If not NULL, an empty tree. It gets a root with a child for each epoch that has counts: of
     * the root's class, named by the epoch's number, and holding the nodes that the epoch touched
     * under ancestors with rows of zeros. The caller frees it. */
    struct stats_tree *epochs;

    bool counters_only; /* no entry gets its events */
};

/* Of this process, whose spool must be ready. An update under way may fall on either side. */
uint32_t stats_period(void);
void stats_period_change(uint32_t period);

/* The child of such a tree's root for an epoch, made if need be; NULL without memory. */
struct stats_entry *stats_epoch_root(struct stats_tree *epochs, uint32_t period);

/* The entry under `root` at the place that `entry` has in its own tree, made if need be. */
struct stats_entry *stats_entry_twin(struct stats_tree *tree, struct stats_entry *root,
                                     const struct stats_entry *entry);

#endif
