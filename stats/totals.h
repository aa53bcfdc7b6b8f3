/* Reads the sums that each lane keeps of a class, which walks no tree. Any thread may call these
 * while the spool is ready. Durations come in nanoseconds. */
#ifndef IOTREE_STATS_TOTALS_H
#define IOTREE_STATS_TOTALS_H

#include "stats/node.h"

/* Of all threads: one value for each of the `count` listed counters. */
void stats_totals(const struct stats_kind *kind, const uint32_t *counters, size_t count,
                  uint64_t *values);

/* Of the calling thread, which holds `lane`. */
uint64_t stats_total_of_thread(struct stats_lane *lane, const struct stats_kind *kind,
                               uint32_t counter);

#endif
