#include "stats/shard.h"

#include "stats/merge.h"

#include <string.h>

_Static_assert(sizeof(struct top4_cells) == STATS_TOP4_CELLS * sizeof(uint64_t), "one layout");

stats_stand_in_function *stats_stand_in;

static struct stats_lane_slot *cache_slot(struct stats_lane *lane, spool_ref key)
{
    return &lane->cache[(key * UINT32_C(0x9e3779b1) >> 16) % LANE_CACHE_SLOTS];
}

static spool_ref recall(struct stats_lane *lane, spool_ref key)
{
    const struct stats_lane_slot *slot = cache_slot(lane, key);

    return slot->key == key ? slot->found : 0;
}

/* In an order that stays right if siglongjmp leaves between two stores. */
static void remember(struct stats_lane *lane, spool_ref key, const void *found)
{
    struct stats_lane_slot *slot = cache_slot(lane, key);

    PUBLISH(slot->key, 0);
    PUBLISH(slot->found, spool_ref_of(found));
    PUBLISH(slot->key, key);
}

static struct spool_totals *make_totals(struct stats_lane *lane, const struct spool_class *cls)
{
    return stats_lane_allocate(lane, sizeof(struct spool_totals) + cls->count * sizeof(uint64_t));
}

struct spool_totals *stats_totals_of(struct stats_lane *lane, spool_ref class_ref)
{
    struct spool_class *cls = spool_at(class_ref);
    struct spool_totals *totals = NULL;
    spool_ref ref = recall(lane, class_ref);

    if (ref)
        return spool_at(ref);

    for (ref = FOLLOW(cls->totals); ref; ref = totals->next) {
        totals = spool_at(ref);
        if (spool_totals_are_first(totals, lane->id))
            break;
    }
    if (!ref) {
        totals = make_totals(lane, cls);
        if (!totals)
            return NULL;
        totals->lane = lane->id;
        spool_push(&cls->totals, &totals->next, totals);
    }

    remember(lane, class_ref, totals);
    return totals;
}

static spool_ref summing_parent(const struct stats_node *node)
{
    const struct stats_node *parent = stats_parent(node);
    const struct spool_class *cls = parent ? spool_at(parent->cls) : NULL;

    return cls && (cls->flags & STATS_SUMS_CHILDREN) ? node->parent : 0;
}

static struct spool_totals *find_or_add_totals(struct stats_lane *lane,
                                               const struct stats_node *node, uint64_t writer)
{
    struct spool_class *cls = spool_at(node->cls);
    struct spool_totals *first = stats_totals_of(lane, node->cls);

    if (!first || (cls->flags & STATS_NO_TOTALS))
        return first;

    uint32_t phase = LOAD(node->flags) & NODE_OUTSIDE_PHASES ? 0 : stats_writers_phase(writer);
    spool_ref parent = summing_parent(node);
    struct spool_totals *totals = first;

    while (totals && (totals->phase != phase || totals->parent != parent))
        totals = totals->next_of_lane ? spool_at(totals->next_of_lane) : NULL;
    if (totals)
        return totals;

    totals = make_totals(lane, cls);
    if (totals) {
        *totals = (struct spool_totals){0, first->next_of_lane, lane->id, phase, parent};
        spool_push(&cls->totals, &totals->next, totals);
        PUBLISH(first->next_of_lane, spool_ref_of(totals));
    }
    return totals;
}

/* A pool of threads comes here for nearly every call, and mostly for the same parent as before. The
 * key lies inside the class, so it is no other object's. */
struct spool_totals *stats_totals_for(struct stats_lane *lane, const struct stats_node *node,
                                      uint64_t writer)
{
    spool_ref key = node->cls + 1;
    spool_ref latest = recall(lane, key);
    struct spool_totals *totals = spool_at(latest);

    if (latest && totals->parent == node->parent && totals->phase == stats_writers_phase(writer))
        return totals;

    totals = find_or_add_totals(lane, node, writer);
    if (totals && totals->parent)
        remember(lane, key, totals);
    return totals;
}

static size_t part_size(const struct stats_node *node, unsigned part)
{
    const struct spool_class *cls = spool_at(node->cls);

    return cls->part_cells[part] * sizeof(uint64_t);
}

/* The newest that a lane holds or gave back, of any period. */
static struct stats_shard *find_shard(const struct stats_node *node, uint32_t id)
{
    STATS_EACH_SHARD (shard, node)
        if (((uint32_t)LOAD(shard->writer) & ~WRITER_GAVE_BACK) == id)
            return shard;
    return NULL;
}

/* A program's own nodes have no stand-in, so past the limit their updates are refused. */
static bool is_refused(const struct stats_node *node)
{
    const struct spool_class *cls = spool_at(node->cls);

    return LOAD(spool.full) && (cls->flags & STATS_FOREIGN);
}

struct stats_shard *stats_shard_add(struct stats_lane *lane, struct stats_node *node,
                                    uint64_t writer)
{
    const struct stats_shard *earlier = find_shard(node, (uint32_t)writer);
    struct spool_totals *totals = LOAD(node->flags) & NODE_UNSUMMED
                                      ? make_totals(lane, spool_at(node->cls))
                                      : stats_totals_for(lane, node, writer);
    size_t size = sizeof(struct stats_shard) + part_size(node, STATS_MAIN);
    struct stats_shard *shard =
        totals && !is_refused(node) ? stats_lane_allocate(lane, size) : NULL;

    if (!shard) {
        spool_count_missed();
        return NULL;
    }

    if (earlier && stats_writers_period(LOAD(earlier->writer)) != stats_writers_period(writer))
        memcpy(shard->state, earlier->state, sizeof shard->state);
    shard->writer = writer;
    shard->totals = spool_ref_of(totals->values);
    spool_push(&node->shards, &shard->next, shard);
    PUBLISH(node->current, spool_ref_of(shard));
    return shard;
}

struct stats_shard *stats_shard_find_or_add(struct stats_lane *lane, struct stats_node *node)
{
    uint64_t writer = stats_writer_of(lane, node);
    struct stats_shard *shard = stats_shard_at(recall(lane, spool_ref_of(node)));

    if (shard && LOAD(shard->writer) == writer)
        return shard;

    shard = stats_shard_take(lane, node, writer);
    if (!shard)
        return stats_shard_add(lane, node, writer);

    remember(lane, spool_ref_of(node), shard);
    return shard;
}

struct stats_shard *stats_shard_shared(struct stats_lane *lane, struct stats_node *node)
{
    struct stats_shard *shard = find_shard(node, SHARED_LANE);

    if (shard)
        return shard;

    spool_lock();
    shard = find_shard(node, SHARED_LANE);
    if (!shard)
        shard = stats_shard_add(lane, node, SHARED_LANE);
    spool_unlock();
    return shard;
}

struct stats_shard *stats_shard_attach(struct stats_lane *lane, struct stats_node *node,
                                       struct stats_shard *shard, unsigned part)
{
    struct stats_node *stand_in = stats_stand_in_for(lane, node);

    if (stand_in != node)
        shard = stand_in ? stats_shard_find_or_add(lane, stand_in) : NULL;
    if (!shard || shard->parts[part - 1])
        return shard;

    void *cells = stats_lane_allocate(lane, part_size(node, part));

    if (!cells) {
        spool_count_missed();
        return NULL;
    }

    PUBLISH(shard->parts[part - 1], spool_ref_of(cells));
    return shard;
}

/* Gives the slot that a newcomer to a full table takes. */
static unsigned evict_lightest(struct top4_table *table)
{
    unsigned lightest = 0;

    for (unsigned slot = 1; slot < TOP4_TABLE_SLOTS; slot++)
        if (table->weights[slot] < table->weights[lightest])
            lightest = slot;

    STORE(table->evicted, 1);
    STORE(table->counts[lightest], 0);
    return lightest;
}

static void top4_table_insert(struct top4_table *table, uint64_t value)
{
    unsigned slot = 0;

    while (slot < table->used && table->values[slot] != value)
        slot++;

    if (slot == TOP4_TABLE_SLOTS)
        slot = evict_lightest(table);
    else if (slot == table->used)
        table->used++;

    STORE(table->values[slot], value);
    cpu_local_add(&table->counts[slot], 1);
    table->weights[slot]++;
}

void stats_top4_insert(struct stats_lane *lane, struct top4_cells *cells, uint64_t value)
{
    for (size_t slot = 0; slot < COUNT_OF(cells->values); slot++) {
        if (cells->values[slot] == value || cells->values[slot] == 0) {
            STORE(cells->values[slot], value);
            cpu_local_add(&cells->counts[slot], 1);
            return;
        }
    }

    if (!cells->table) {
        void *table =
            LOAD(spool.crowded) ? NULL : stats_lane_allocate(lane, sizeof(struct top4_table));

        PUBLISH(cells->table, table ? spool_ref_of(table) : TOP4_NO_ROOM);
    }
    if (cells->table != TOP4_NO_ROOM)
        top4_table_insert(spool_at((spool_ref)cells->table), value);
}

static spool_ref find_tuple(const uint64_t *refs, size_t count, const uint64_t *tuple)
{
    for (size_t i = 0; i < count && refs[i]; i++)
        if (stats_tuple_compare(spool_at((spool_ref)refs[i]), tuple) == 0)
            return (spool_ref)refs[i];
    return 0;
}

/* A newcomer to a full table takes the memory of the tuple that it evicts. 0 without room. */
static spool_ref keep_tuple(struct stats_lane *lane, struct top4_table *table,
                            const uint64_t *tuple)
{
    uint64_t *copy = table && table->used == TOP4_TABLE_SLOTS
                         ? spool_at((spool_ref)table->values[evict_lightest(table)])
                         : stats_lane_allocate(lane, STATS_TUPLE_WORDS * sizeof *tuple);

    if (!copy)
        return 0;

    for (size_t i = 0; i < STATS_TUPLE_WORDS; i++)
        STORE(copy[i], tuple[i]);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return spool_ref_of(copy);
}

void stats_top4_tuple(const struct stats_update *update, unsigned place, const uint64_t *tuple)
{
    struct top4_cells *cells = (struct top4_cells *)stats_cell(update, place);
    bool has_room = cells->table != TOP4_NO_ROOM;
    struct top4_table *table = has_room && cells->table ? spool_at((spool_ref)cells->table) : NULL;
    spool_ref ref = find_tuple(cells->values, COUNT_OF(cells->values), tuple);

    if (!ref && table)
        ref = find_tuple(table->values, table->used, tuple);
    if (!ref && has_room && !LOAD(spool.full))
        ref = keep_tuple(update->lane, table, tuple);

    if (ref)
        stats_top4(update, place, ref);
    else if (table)
        STORE(table->evicted, 1);
    else
        PUBLISH(cells->table, TOP4_NO_ROOM);
}
