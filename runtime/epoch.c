#include "runtime/epoch.h"

#include "stats/period.h"
#include "stats/schema/process.h"
#include "stats/shard.h"

#include <string.h>

enum { LONGEST_EPOCH_NAME = 255 };

static struct stats_kind epochs = {.cls = &epoch_class};

/* Guarded by the spool's lock. */
static uint32_t last_number;
static struct stats_node *open_node;
static uint64_t open_generation;

static bool is_open(void)
{
    return stats_epoch() != STATS_NO_EPOCH && stats_epoch() != STATS_LATE_EPOCH;
}

/* Sets a counter of the open epoch's node. */
static bool set_counter(struct stats_lane *lane, unsigned place, uint64_t value)
{
    struct stats_update update;

    if (!open_node || open_generation != lane->generation ||
        !stats_update_begin(&update, lane, open_node))
        return false;

    stats_set(&update, place, value);
    return true;
}

static bool add_node(uint32_t number, const char *name)
{
    struct stats_lane *lane = stats_lane_claim(stats_stack_mark());

    open_node = NULL;
    if (!lane)
        return false;

    open_node =
        stats_node_add(lane, &epochs, stats_root(), name, strnlen(name, LONGEST_EPOCH_NAME), NULL);
    open_generation = lane->generation;

    bool is_added = set_counter(lane, EPOCH_NUMBER_AT, number) &&
                    set_counter(lane, EPOCH_START_AT, clock_unix_ns());

    stats_lane_leave(lane);
    return is_added;
}

static void leave_for(uint32_t epoch)
{
    struct stats_lane *lane = is_open() ? stats_lane_claim(stats_stack_mark()) : NULL;

    stats_epoch_change(epoch);
    if (lane) {
        set_counter(lane, EPOCH_END_AT, clock_unix_ns());
        stats_lane_leave(lane);
    }
}

static ucs_status_t begin(const char *name)
{
    if (stats_epoch() == STATS_LATE_EPOCH)
        return UCS_ERR_INVALID_PARAM;

    leave_for(STATS_NO_EPOCH);
    if (last_number == STATS_LATE_EPOCH - 1)
        return UCS_ERR_NO_MEMORY;

    /* A number is used up either way, so that the ranks' later epochs still match. */
    last_number++;
    if (LOAD(spool.crowded) || !add_node(last_number, name))
        return UCS_ERR_NO_MEMORY;

    stats_epoch_change(last_number);
    return UCS_OK;
}

ucs_status_t epoch_begin(const char *name)
{
    spool_lock();

    ucs_status_t status = begin(name);

    spool_unlock();
    return status;
}

ucs_status_t epoch_end(void)
{
    spool_lock();

    bool was_open = is_open();

    if (was_open)
        leave_for(STATS_NO_EPOCH);
    spool_unlock();
    return was_open ? UCS_OK : UCS_ERR_INVALID_PARAM;
}

void epoch_seal(void)
{
    spool_lock();
    leave_for(STATS_LATE_EPOCH);
    spool_unlock();
}
