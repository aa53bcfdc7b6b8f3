/* Periods: a process's counts can be cut by time, at next to no cost to an update. A period is an
 * epoch, which covers the whole process, and a phase, which a thread may have to itself. Every
 * shard belongs to one period, so after a change each lane needs other shards for the nodes that it
 * touches. A phase comes round again and finds its shards; an epoch makes new ones.
 *
 * Only classes with STATS_BY_PERIOD are cut; the others count in the first period. */
#ifndef IOTREE_STATS_PERIOD_H
#define IOTREE_STATS_PERIOD_H

#include "stats/layout.h"
#include "stats/tree.h"

/* A program's epochs have the numbers between these two. The last is for what is counted after the
 * counts were sealed for the job's log. */
#define STATS_NO_EPOCH UINT32_C(0)
#define STATS_LATE_EPOCH (UINT32_MAX >> PHASE_BITS)

/* Which shards a snapshot reads. */
struct stats_scope {
    uint32_t first_epoch;
    uint32_t last_epoch;

    /* If not NULL, an empty tree. It gets a root with a child for each epoch that has counts: of
     * the root's class, named by the epoch's number, and holding the nodes that the epoch touched
     * under ancestors with rows of zeros. The caller frees it. */
    struct stats_tree *epochs;

    /* No entry gets its events, and no entry of STATS_HOLDS_PHASE the nodes that its phase touched.
     */
    bool counters_only;

    bool skips_untouched; /* no entry is made for a leaf that has no counts in these epochs */

    spool_ref top; /* the node to begin at, if it isn't the root */
};

/* These are of this process, whose spool must be ready. An update under way may fall on either
 * side of a change. */
uint32_t stats_epoch(void);
void stats_epoch_change(uint32_t epoch);

/* The first sets the phase of all threads that have none of their own. The second sets the calling
 * thread's own, or with 0 takes it away; the thread must have counted before. */
void stats_phase_lead(uint32_t phase);
void stats_phase_own(uint32_t phase);

/* The child of such a tree's root for an epoch, made if need be; NULL without memory. */
struct stats_entry *stats_epoch_root(struct stats_tree *epochs, uint32_t epoch);

#endif
