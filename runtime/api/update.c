/* The updates that <iotree/updates.h> doesn't do inline, and the table that lets it do the rest. */
#include "base/pages.h"
#include "runtime/api/handle.h"
#include "runtime/runtime.h"
#include "stats/shard.h"

#include <pthread.h>
#include <sys/mman.h>

_Static_assert(offsetof(struct stats_shard, cells) - offsetof(struct stats_shard, state) ==
                   sizeof(struct iotree_shard_),
               "a shard's state is what the inline update reads");

static BULKY uintptr_t empty_table[SHARD_TABLE_SLOTS];

THREAD_LOCAL uintptr_t *iotree_shards_ = empty_table;

static void forget_table(void)
{
    iotree_shards_ = empty_table;
}

/* For kernels that can't wipe the table. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_table);
}

/* It passes to the thread that takes over the lane, like the shards that it leads to. */
static uintptr_t *table_of_thread(void)
{
    struct stats_lane *lane = stats_thread_lane;

    if (lane->shard_table)
        return lane->shard_table;

    uintptr_t *table = pages_map(sizeof empty_table);

    if (table)
        SYSCALL(madvise, table, sizeof empty_table, MADV_WIPEONFORK);
    return lane->shard_table = table;
}

static struct iotree_shard_ *join(struct stats_lane *lane, struct handle *handle)
{
    struct stats_node *node = handle_node(lane, handle);
    struct stats_shard *shard = node ? stats_shard_find_or_add(lane, node) : NULL;

    if (!node)
        spool_count_missed();
    if (!shard)
        return NULL;

    struct iotree_shard_ *view = (struct iotree_shard_ *)shard->state;
    uintptr_t *table = table_of_thread();

    view->summed = handle->cls->summed;
    view->totals = spool_at(shard->totals);
    PUBLISH(view->node, handle->given);
    if (table) {
        PUBLISH(table[handle->place % SHARD_TABLE_SLOTS], (uintptr_t)view - (uintptr_t)table);
        iotree_shards_ = table;
    }
    return view;
}

static struct iotree_shard_ *shard_of(const iotree_node_t *node, struct handle *handle)
{
    struct iotree_shard_ *view = iotree_likely_shard_(node);

    if (LIKELY(view->node == node))
        return view;

    struct stats_lane *lane = runtime_enter();
    if (!lane)
        return NULL;

    view = join(lane, handle);
    stats_lane_leave(lane);
    return view;
}

/* The shared shard takes the value, less what the threads have added, so of two that are set at
 * once one wins. */
static void set_sum(const struct stats_node *node, struct stats_shard *shared, uint64_t *totals,
                    unsigned counter, uint64_t value)
{
    STATS_EACH_SHARD (shard, node)
        if (shard != shared)
            value -= LOAD(shard->cells[counter]);

    uint64_t before = __atomic_exchange_n(&shared->cells[counter], value, __ATOMIC_RELAXED);

    iotree_add_to_(&totals[counter], value - before);
}

static void set_extreme(const struct stats_node *node, struct stats_shard *shared, unsigned counter,
                        uint64_t value)
{
    STORE(shared->cells[counter], value);
    STATS_EACH_SHARD (shard, node)
        if (shard != shared)
            STORE(shard->cells[counter], 0);
}

static iotree_status_t set(const struct handle *handle, const struct iotree_shard_ *view,
                           unsigned counter, uint64_t value)
{
    struct stats_lane *lane = runtime_enter();
    struct stats_shard *shared = lane ? stats_shard_shared(lane, handle->node) : NULL;

    if (lane)
        stats_lane_leave(lane);
    if (!shared)
        return IOTREE_ERR_NO_MEMORY;

    if (handle->cls->kind->cls->counters[counter].merge == STATS_SUM)
        set_sum(handle->node, shared, view->totals, counter, value);
    else
        set_extreme(handle->node, shared, counter, value);
    return IOTREE_OK;
}

static void improve(uint64_t *cell, uint64_t value, bool lower_is_better)
{
    uint64_t held = LOAD(*cell);

    while (
        (lower_is_better ? !held || value < held : value > held) &&
        !__atomic_compare_exchange_n(cell, &held, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static bool suits(enum iotree_update_ update, unsigned merge)
{
    return update == IOTREE_SET_ || (update == IOTREE_ADD_ && merge == STATS_SUM) ||
           (update == IOTREE_RAISE_ && merge == STATS_MAX) ||
           (update == IOTREE_LOWER_ && merge == STATS_MIN);
}

iotree_status_t api_update_(iotree_node_t *node, unsigned counter, uint64_t value,
                            enum iotree_update_ update)
{
    struct handle *handle = handle_of(node);
    const struct stats_class *cls = handle ? handle->cls->kind->cls : NULL;

    if (!cls || counter >= cls->count || !suits(update, cls->counters[counter].merge))
        return IOTREE_ERR_INVALID;

    struct iotree_shard_ *view = shard_of(node, handle);
    if (!view)
        return IOTREE_ERR_NO_MEMORY;

    uint64_t *cell = (uint64_t *)(view + 1) + counter;

    if (cls->counters[counter].merge == STATS_MIN && value != UINT64_MAX)
        value++;
    if (update == IOTREE_SET_)
        return set(handle, view, counter, value);

    if (update == IOTREE_ADD_) {
        iotree_add_to_(cell, value);
        iotree_add_to_(&view->totals[counter], value);
    } else {
        improve(cell, value, update == IOTREE_LOWER_);
    }
    return IOTREE_OK;
}
