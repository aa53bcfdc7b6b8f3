/* Updates: plain stores into a shard that the lane holds. All of them need the lane held.
 * A `place` is a counter's NAME_AT constant (stats/table.h). */
#ifndef IOTREE_STATS_SHARD_H
#define IOTREE_STATS_SHARD_H

#include "stats/loan.h"
#include "stats/node.h"
#include "stats/table.h"

/* What a run of updates to one node needs. It lives in registers. */
struct stats_update {
    struct stats_lane *lane;
    struct stats_node *node;
    struct stats_shard *shard;
    uint64_t *totals;
    uint64_t *cells[STATS_PARTS];
};

static inline struct stats_shard *stats_shard_at(spool_ref ref)
{
    return ref ? spool_at(ref) : NULL;
}

#define STATS_EACH_SHARD(shard, node)                                               \
    for (struct stats_shard *shard = stats_shard_at(FOLLOW((node)->shards)); shard; \
         shard = stats_shard_at(shard->next))

/* The shards of one epoch stand together, and the newest epoch's first. */
#define STATS_EACH_SHARD_OF_EPOCH(shard, node, epoch)                        \
    for (struct stats_shard *shard = stats_shard_at(FOLLOW((node)->shards)); \
         shard && stats_writers_epoch(LOAD(shard->writer)) == (epoch);       \
         shard = stats_shard_at(shard->next))

/* The node's shard of SHARED_LANE; the lane's first totals of a class; and those that a
 * writer's counts of a node go to. NULL when there is no room. */
struct stats_shard *stats_shard_shared(struct stats_lane *lane, struct stats_node *node);
struct spool_totals *stats_totals_of(struct stats_lane *lane, spool_ref class_ref);
struct spool_totals *stats_totals_for(struct stats_lane *lane, const struct stats_node *node,
                                      uint64_t writer);

/* Once the spool is full, this is asked before a node gets another shard or part. It gives a node
 * of the same class that is to take the counts instead; the node itself if it may grow all the
 * same; or NULL, having counted a missed call. The probes set it. */
typedef struct stats_node *stats_stand_in_function(struct stats_lane *lane,
                                                   struct stats_node *node);
extern INTERNAL stats_stand_in_function *stats_stand_in;

static inline struct stats_node *stats_stand_in_for(struct stats_lane *lane,
                                                    struct stats_node *node)
{
    return LOAD(spool.full) && stats_stand_in ? stats_stand_in(lane, node) : node;
}

static inline uint64_t stats_writer_of(const struct stats_lane *lane, const struct stats_node *node)
{
    const struct spool_class *cls = spool_at(node->cls);

    if (!(cls->flags & STATS_BY_PERIOD))
        return lane->id;
    return cls->flags & STATS_ACROSS_PHASES ? LOAD(lane->writer) : stats_lane_writer(lane);
}

/* The rest of these declarations count a lack of room as a missed call. The first gives a shard
 * that the lane keeps for good, so that it may be linked to; the second always makes a new one. */
struct stats_shard *stats_shard_find_or_add(struct stats_lane *lane, struct stats_node *node);
struct stats_shard *stats_shard_add(struct stats_lane *lane, struct stats_node *node,
                                    uint64_t writer);

/* The shard with that part added, or a stand-in's that has it. */
struct stats_shard *stats_shard_attach(struct stats_lane *lane, struct stats_node *node,
                                       struct stats_shard *shard, unsigned part);
void stats_top4_insert(struct stats_lane *lane, struct top4_cells *cells, uint64_t value);

HOT_INLINE void stats_update_use(struct stats_update *update, struct stats_lane *lane,
                                 struct stats_node *node, struct stats_shard *shard)
{
    update->lane = lane;
    update->node = node;
    update->shard = shard;
    update->totals = spool_at(shard->totals);
    update->cells[STATS_MAIN] = shard->cells;
}

/* Like stats_update_begin, but false unless this lane holds the node's current shard. */
HOT_INLINE bool stats_update_try(struct stats_update *update, struct stats_lane *lane,
                                 struct stats_node *node)
{
    spool_ref current = FOLLOW(node->current);
    struct stats_shard *shard = spool_at(current);

    if (UNLIKELY(!current || LOAD(shard->writer) != stats_lane_writer(lane)))
        return false;

    stats_update_use(update, lane, node, shard);
    return true;
}

HOT_INLINE bool stats_update_begin_on(struct stats_update *update, struct stats_lane *lane,
                                      struct stats_node *node, enum stats_shelf shelf)
{
    if (LIKELY(stats_update_try(update, lane, node)))
        return true;

    struct stats_shard *shard = stats_shard_borrow(lane, node, shelf);

    if (shard)
        stats_update_use(update, lane, node, shard);
    return shard != NULL;
}

/* Makes the main part ready. False if there is no room, and then nothing may be updated. It ends
 * the lane's update before it, unless one of the two is on the second shelf. */
HOT_INLINE bool stats_update_begin(struct stats_update *update, struct stats_lane *lane,
                                   struct stats_node *node)
{
    return stats_update_begin_on(update, lane, node, FIRST_SHELF);
}

/* Ends an update of a node that this thread isn't likely to come back to soon. In a full spool the
 * shard may be a stand-in's, which the lane keeps. */
HOT_INLINE void stats_update_last(const struct stats_update *update)
{
    if (UNLIKELY(stats_loans_are_brief(&update->lane->loans[FIRST_SHELF])) && !LOAD(spool.full))
        stats_shard_give_back(update->lane, update->shard);
}

/* Makes the part that holds `place` ready too. */
HOT_INLINE bool stats_update_reach(struct stats_update *update, unsigned place)
{
    unsigned part = STATS_PLACE_PART(place);

    if (part == STATS_MAIN)
        return true;

    if (UNLIKELY(!update->shard->parts[part - 1])) {
        struct stats_shard *shard =
            stats_shard_attach(update->lane, update->node, update->shard, part);

        if (!shard)
            return false;
        stats_update_use(update, update->lane, update->node, shard);
    }

    update->cells[part] = spool_at(update->shard->parts[part - 1]);
    return true;
}

HOT_INLINE uint64_t *stats_cell(const struct stats_update *update, unsigned place)
{
    return &update->cells[STATS_PLACE_PART(place)][STATS_PLACE_CELL(place)];
}

/* Adds to the counter that stands `step` lines after `place` in its table and part. */
HOT_INLINE void stats_add_after(const struct stats_update *update, unsigned place, unsigned step,
                                uint64_t amount)
{
    cpu_local_add(stats_cell(update, place) + step, amount);
    cpu_local_add(&update->totals[STATS_PLACE_INDEX(place)] + step, amount);
}

HOT_INLINE void stats_add(const struct stats_update *update, unsigned place, uint64_t amount)
{
    stats_add_after(update, place, 0, amount);
}

HOT_INLINE void stats_set(const struct stats_update *update, unsigned place, uint64_t value)
{
    STORE(*stats_cell(update, place), value);
}

/* True if the value was the largest so far. */
HOT_INLINE bool stats_max(const struct stats_update *update, unsigned place, uint64_t value)
{
    if (value <= *stats_cell(update, place))
        return false;

    stats_set(update, place, value);
    return true;
}

HOT_INLINE void stats_min_nonzero(const struct stats_update *update, unsigned place, uint64_t value)
{
    if (UNLIKELY(value - 1 < *stats_cell(update, place) - 1))
        stats_set(update, place, value);
}

/* Counts one sighting of a value that isn't 0. */
HOT_INLINE void stats_top4(const struct stats_update *update, unsigned place, uint64_t value)
{
    struct top4_cells *cells = (struct top4_cells *)stats_cell(update, place);

    if (LIKELY(cells->values[0] == value))
        cpu_local_add(&cells->counts[0], 1);
    else
        stats_top4_insert(update->lane, cells, value);
}

/* The same for a table of tuples, of STATS_TUPLE_WORDS each. */
void stats_top4_tuple(const struct stats_update *update, unsigned place, const uint64_t *tuple);

/* Whether the node has no other shard. */
HOT_INLINE bool stats_update_is_alone(const struct stats_update *update)
{
    return !update->shard->next && LOAD(update->node->shards) == spool_ref_of(update->shard);
}

/* Adds the time from `start` to `end`, less what other calls have covered already. `busy_until`
 * is a word of the node's state. */
HOT_INLINE void stats_add_busy_time(const struct stats_update *update, unsigned place,
                                    uint64_t *busy_until, uint64_t start, uint64_t end)
{
    uint64_t covered = LOAD(*busy_until);

    if (LIKELY(stats_update_is_alone(update)) && LIKELY(end > covered))
        STORE(*busy_until, end);
    else
        while (end > covered && !__atomic_compare_exchange_n(busy_until, &covered, end, true,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;

    if (start > covered)
        covered = start;
    if (LIKELY(end > covered))
        stats_add(update, place, end - covered);
}

#endif
