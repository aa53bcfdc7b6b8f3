#include "stats/loan.h"

#include "stats/shard.h"

#include <string.h>

enum { NO_SLOT = SHELF_SLOTS };

void stats_shard_give_back(const struct stats_lane *lane, struct stats_shard *shard)
{
    uint64_t writer = LOAD(shard->writer);

    if ((uint32_t)writer == lane->id)
        PUBLISH(shard->writer, writer | WRITER_GAVE_BACK);
}

/* The shard's totals and links are still those of the lane that had it. Until they are ours it is
 * marked as nobody's, so that it is never written if siglongjmp leaves this function. */
static bool take_over(struct stats_lane *lane, const struct stats_node *node,
                      struct stats_shard *shard, uint64_t seen, uint64_t writer)
{
    bool is_summed = !(LOAD(node->flags) & NODE_UNSUMMED);
    const struct spool_totals *totals = is_summed ? stats_totals_for(lane, node, writer) : NULL;

    if ((is_summed && !totals) ||
        !__atomic_compare_exchange_n(&shard->writer, &seen, writer | WRITER_TAKING_OVER, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return false;

    if (totals)
        shard->totals = spool_ref_of(totals->values);
    shard->links[0] = shard->links[1] = 0;
    PUBLISH(shard->writer, writer);
    return true;
}

/* Whether the lane holds the shard now. */
static bool take(struct stats_lane *lane, const struct stats_node *node, struct stats_shard *shard,
                 uint64_t writer)
{
    uint64_t seen = LOAD(shard->writer);

    if (!(seen & WRITER_GAVE_BACK) || stats_writers_period(seen) != stats_writers_period(writer))
        return seen == writer;
    if (seen != (writer | WRITER_GAVE_BACK))
        return take_over(lane, node, shard, seen, writer);
    return __atomic_compare_exchange_n(&shard->writer, &seen, writer, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

struct stats_shard *stats_shard_take(struct stats_lane *lane, const struct stats_node *node,
                                     uint64_t writer)
{
    STATS_EACH_SHARD_OF_EPOCH (shard, node, stats_writers_epoch(writer))
        if (take(lane, node, shard, writer))
            return shard;
    return NULL;
}

/* The one that the lane holds, of any of the epoch's phases. */
static struct stats_shard *held_by(const struct stats_lane *lane, const struct stats_node *node,
                                   uint32_t epoch)
{
    struct stats_shard *current = stats_shard_at(FOLLOW(node->current));
    uint64_t writer = current ? LOAD(current->writer) : 0;

    if ((uint32_t)writer == lane->id && stats_writers_epoch(writer) == epoch)
        return current;

    STATS_EACH_SHARD_OF_EPOCH (shard, node, epoch)
        if ((uint32_t)LOAD(shard->writer) == lane->id)
            return shard;
    return NULL;
}

static void hand_on(struct stats_lane *lane, struct stats_node *node, struct stats_shard *held,
                    struct stats_shard *next)
{
    memcpy(next->state, held->state, sizeof next->state);
    if (LOAD(node->current) == spool_ref_of(held))
        PUBLISH(node->current, spool_ref_of(next));
    stats_shard_give_back(lane, held);
}

static unsigned slot_of(const struct stats_loans *loans, const struct stats_node *node)
{
    unsigned slot = 0;

    while (slot < SHELF_SLOTS && loans->slots[slot] >> 32 != spool_ref_of(node))
        slot++;
    return slot;
}

static void give_back_slot(struct stats_lane *lane, const struct stats_loans *loans, unsigned slot)
{
    if (loans->slots[slot])
        stats_shard_give_back(lane, spool_at((spool_ref)loans->slots[slot]));
}

/* An update of a node's current shard doesn't come here, so only the shard's state can tell of it.
 */
static bool was_used_again(const struct stats_lane *lane, struct stats_loans *loans, unsigned slot)
{
    const struct stats_shard *shard = stats_shard_at((spool_ref)loans->slots[slot]);
    bool was_revisited = loans->revisited >> slot & 1;
    uint32_t before = loans->marks[slot];

    loans->revisited &= ~(1U << slot);
    if (shard && (uint32_t)LOAD(shard->writer) == lane->id)
        loans->marks[slot] = (uint32_t)(shard->state[0] + shard->state[1]);
    return was_revisited || loans->marks[slot] != before;
}

/* A hand goes round the shelf and spares, once, each node that the lane came back to.
 *
 * A lane that has been round it is likely to be passing through many nodes, so it holds a newcomer
 * only until the next one. The slot remembers the node, and a second visit makes the lane keep it.
 */
static unsigned slot_for_newcomer(struct stats_lane *lane, struct stats_loans *loans)
{
    unsigned slot = loans->newcomers % SHELF_SLOTS;

    if (stats_loans_are_brief(loans)) {
        unsigned latest = (slot + SHELF_SLOTS - 1) % SHELF_SLOTS;

        if (!(loans->revisited >> latest & 1))
            give_back_slot(lane, loans, latest);
    }

    while (was_used_again(lane, loans, slot))
        slot = ++loans->newcomers % SHELF_SLOTS;

    give_back_slot(lane, loans, slot);
    loans->newcomers++;
    return slot;
}

struct stats_shard *stats_shard_borrow(struct stats_lane *lane, struct stats_node *node,
                                       enum stats_shelf shelf)
{
    struct stats_loans *loans = &lane->loans[shelf];
    uint64_t writer = stats_writer_of(lane, node);
    bool lends = stats_lanes_are_many();
    unsigned slot = lends ? slot_of(loans, node) : NO_SLOT;
    struct stats_shard *shard;

    if (slot != NO_SLOT) {
        loans->revisited |= 1U << slot;
        shard = spool_at((spool_ref)loans->slots[slot]);
        if (take(lane, node, shard, writer))
            return shard;
    }

    /* A shard that the lane holds has the state of its calls so far. */
    struct stats_shard *held = held_by(lane, node, stats_writers_epoch(writer));

    shard = held && LOAD(held->writer) == writer ? held : stats_shard_take(lane, node, writer);
    if (!shard) {
        struct stats_node *stand_in = stats_stand_in_for(lane, node);

        if (stand_in != node)
            return stand_in ? stats_shard_find_or_add(lane, stand_in) : NULL;
        shard = stats_shard_add(lane, node, writer);
    }
    if (shard && held && shard != held)
        hand_on(lane, node, held, shard);

    if (shard && lends) {
        if (slot == NO_SLOT)
            slot = slot_for_newcomer(lane, loans);
        STORE(loans->slots[slot], (uint64_t)spool_ref_of(node) << 32 | spool_ref_of(shard));
    }
    return shard;
}
