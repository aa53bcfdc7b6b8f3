#include "stats/totals.h"

#include "stats/shard.h"

#include <string.h>

enum { CALIBRATION_NS = 1000000, FRACTION_BITS = 32 };

/* Measured once, so that a total never goes down. */
static uint64_t tick_length(void)
{
    static uint64_t known;
    uint64_t none = 0;

    if (LOAD(known))
        return LOAD(known);

    struct clock_reading origin = spool_header()->origin;
    struct clock_reading now;

    do
        now = clock_read(true);
    while (now.steady_ns - origin.steady_ns < CALIBRATION_NS || now.ticks == origin.ticks);

    unsigned __int128 elapsed = now.steady_ns - origin.steady_ns;
    uint64_t length = (uint64_t)((elapsed << FRACTION_BITS) / (now.ticks - origin.ticks));

    __atomic_compare_exchange_n(&known, &none, length, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return LOAD(known);
}

static uint64_t in_its_unit(const struct stats_class *cls, uint32_t counter, uint64_t value)
{
    if (!value || !(cls->flags & STATS_IN_TICKS) || !clock_counts_cycles ||
        cls->counters[counter].unit != STATS_DURATION)
        return value;
    return (uint64_t)((unsigned __int128)value * tick_length() >> FRACTION_BITS);
}

static const struct spool_totals *totals_at(spool_ref ref)
{
    return ref ? spool_at(ref) : NULL;
}

static const struct spool_totals *first_totals(const struct stats_kind *kind)
{
    spool_ref ref = FOLLOW(kind->ref);
    const struct spool_class *stored = spool_at(ref);

    return ref ? totals_at(FOLLOW(stored->totals)) : NULL;
}

void stats_totals(const struct stats_kind *kind, const uint32_t *counters, size_t count,
                  uint64_t *values)
{
    memset(values, 0, count * sizeof *values);
    for (const struct spool_totals *lane = first_totals(kind); lane; lane = totals_at(lane->next))
        for (size_t i = 0; i < count; i++)
            values[i] += LOAD(lane->values[counters[i]]);

    for (size_t i = 0; i < count; i++)
        values[i] = in_its_unit(kind->cls, counters[i], values[i]);
}

/* `first` may be NULL. */
static uint64_t over_lane(const struct spool_totals *first, uint32_t counter)
{
    uint64_t total = 0;

    for (; first; first = totals_at(FOLLOW(first->next_of_lane)))
        total += LOAD(first->values[counter]);
    return total;
}

static uint64_t total_of_lane(const struct stats_kind *kind, uint32_t id, uint32_t counter)
{
    const struct spool_totals *lane = first_totals(kind);

    while (lane && !spool_totals_are_first(lane, id))
        lane = totals_at(lane->next);
    return over_lane(lane, counter);
}

uint64_t stats_total_of_thread(struct stats_lane *lane, const struct stats_kind *kind,
                               uint32_t counter)
{
    uint64_t total =
        over_lane(first_totals(kind) ? stats_totals_of(lane, kind->ref) : NULL, counter);

    for (const struct stats_lane *other = stats_thread_lane; other; other = other->deeper)
        if (other != lane)
            total += total_of_lane(kind, other->id, counter);
    return in_its_unit(kind->cls, counter, total);
}
