/* Loans: how many threads count into many nodes without a shard for each pair.
 *
 * A lane holds the shards of the nodes that it keeps returning to. It gives the others back, and
 * the next lane to come by takes them over with their counts. A node thus has about as many shards
 * as threads have used it at one time. Whoever holds a shard is its only writer, so updates stay
 * plain stores. Nothing is given back until a third thread counts, so a program with one worker
 * pays nothing for it.
 *
 * A lane holds one shard of a node at a time. When its period has changed, it gives that back, and
 * the next one goes on from its state. So periods don't change what is counted.
 *
 * All of these need the lane held.
 */
#ifndef IOTREE_STATS_LOAN_H
#define IOTREE_STATS_LOAN_H

#include "stats/lane.h"

/* A shard of the node, or of its stand-in, that the lane may write until it next borrows on the
 * same shelf. NULL, counted as a missed call, when there is no room. */
struct stats_shard *stats_shard_borrow(struct stats_lane *lane, struct stats_node *node,
                                       enum stats_shelf shelf);

/* A shard that the lane holds for this writer, or can take; NULL if there is none. */
struct stats_shard *stats_shard_take(struct stats_lane *lane, const struct stats_node *node,
                                     uint64_t writer);

/* Does nothing unless the lane holds the shard. */
void stats_shard_give_back(const struct stats_lane *lane, struct stats_shard *shard);

#endif
