/* The updates that <iotree/updates.h> doesn't do inline, and the table that lets it do the rest. */
#include "api/handle.h"
#include "os/pages.h"
#include "runtime/runtime.h"
#include "stats/shard.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_TABLE_SLOTS = 512 };

_Static_assert(offsetof(struct stats_shard, cells) - offsetof(struct stats_shard, state) ==
                   sizeof(struct iotree_shard_),
               "a shard's state is what the inline update reads");

static uintptr_t empty_table[1];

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

/* The old table stays mapped: an update that a signal interrupted may be reading it. */
static uintptr_t *table_with_room(uint32_t place)
{
    uintptr_t *old = stats_thread_lane->shard_table;
    size_t slots = FIRST_TABLE_SLOTS;

    if (old && place <= old[0])
        return old;

    while (slots <= place)
        slots *= 2;

    uintptr_t *table = pages_map(slots * sizeof *table);
    if (!table)
        return NULL;

    SYSCALL(madvise, table, slots * sizeof *table, MADV_WIPEONFORK);
    if (old)
        memcpy(table, old, (old[0] + 1) * sizeof *table);
    table[0] = slots - 1;
    return stats_thread_lane->shard_table = table;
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
    uintptr_t *table = table_with_room(handle->place);

    view->summed = handle->cls->summed;
    view->totals = spool_at(shard->totals);
    PUBLISH(view->node, handle->given);
    if (table) {
        PUBLISH(table[handle->place], (uintptr_t)view);
        iotree_shards_ = table;
    }
    return view;
}

static struct iotree_shard_ *shard_of(struct handle *handle)
{
    const uintptr_t *table = iotree_shards_;
    struct iotree_shard_ *view =
        handle->place <= table[0] ? (struct iotree_shard_ *)table[handle->place] : NULL;

    if (LIKELY(view && view->node == LOAD(handle->given)))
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

    struct iotree_shard_ *view = shard_of(handle);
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
