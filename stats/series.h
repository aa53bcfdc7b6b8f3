/* What happened when: runs of items that hang from a shard, and that a snapshot turns into events.
 * A shard has a trace or a timeline, never both. All of these need its lane held. */
#ifndef IOTREE_STATS_SERIES_H
#define IOTREE_STATS_SERIES_H

#include "stats/shard.h"

/* Appends one call to the shard's trace. Once the traces of this spool take `limit` bytes, it is
 * counted as untraced. */
void stats_trace(struct stats_lane *lane, struct stats_shard *shard,
                 const struct stats_event *event, size_t limit);

/* A timeline says when the first two cells of a shard grew, in fixed memory. It keeps samples of
 * them, which it thins out as time goes on, so its events always add up to those cells. */
void stats_timeline_sample(struct stats_lane *lane, struct stats_shard *shard, unsigned cell,
                           uint64_t amount, uint64_t start, uint64_t end);

/* Adds what a call from `start` to `end` moved. The first add to a shard must be this one. */
HOT_INLINE void stats_timeline_add(struct stats_lane *lane, struct stats_shard *shard,
                                   unsigned cell, uint64_t amount, uint64_t start, uint64_t end)
{
    if (LIKELY(end < shard->state[TIMELINE_UNTIL]))
        cpu_local_add(&shard->cells[cell], amount);
    else
        stats_timeline_sample(lane, shard, cell, amount, start, end);
}

#endif
