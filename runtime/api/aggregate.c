/* The aggregate: the totals of all classes, side by side in the order they were registered. */
#include "base/arena.h"
#include "config/glob.h"
#include "runtime/api/class.h"
#include "runtime/runtime.h"
#include "stats/totals.h"

/* A pattern of files that a tool has asked to keep out of the aggregate. */
struct pattern {
    const struct pattern *next;
    char text[];
};

static const struct pattern *patterns;
static struct arena memory;

size_t api_aggregate(uint64_t *totals, size_t room)
{
    size_t count = 0;

    for (const struct iotree_class *cls = classes_first(); cls; cls = FOLLOW(cls->next)) {
        if (totals && count < room)
            stats_totals(cls->kind, cls->total_counters, MIN(cls->total_count, room - count),
                         totals + count);
        count += cls->total_count;
    }
    return count;
}

static const struct iotree_class *class_at(size_t offset)
{
    const struct iotree_class *cls = classes_first();

    while (cls && offset - cls->first_total >= cls->total_count)
        cls = FOLLOW(cls->next);
    return cls;
}

const iotree_total_t *api_aggregate_index(size_t offset)
{
    const struct iotree_class *cls = class_at(offset);

    return cls ? &cls->totals[offset - cls->first_total] : NULL;
}

uint64_t api_aggregate_of_thread(size_t offset)
{
    const struct iotree_class *cls = class_at(offset);
    struct stats_lane *lane = cls ? runtime_enter() : NULL;

    if (!lane)
        return 0;

    uint32_t counter = cls->total_counters[offset - cls->first_total];
    uint64_t total = stats_total_of_thread(lane, cls->kind, counter);

    stats_lane_leave(lane);
    return total;
}

iotree_status_t api_aggregate_exclude(const char *pattern)
{
    if (!pattern || !*pattern)
        return IOTREE_ERR_INVALID;
    if (!runtime_start())
        return IOTREE_OK;

    size_t size = strlen(pattern) + 1;

    spool_lock();

    struct pattern *copy = arena_allocate(&memory, sizeof *copy + size);

    if (copy) {
        memcpy(copy->text, pattern, size);
        copy->next = patterns;
        PUBLISH(patterns, copy);
    }
    spool_unlock();
    return copy ? IOTREE_OK : IOTREE_ERR_NO_MEMORY;
}

bool unsummed_covers(const char *path)
{
    for (const struct pattern *pattern = FOLLOW(patterns); pattern; pattern = pattern->next)
        if (glob_covers_path(pattern->text, path))
            return true;
    return false;
}
