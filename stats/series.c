#include "stats/series.h"

#include <string.h>

enum { FIRST_TRACE_ROOM = 4, LARGEST_TRACE_ROOM = 2048 };

/* The most samples give the job's 200 bins about one each, and an idle stretch takes three. */
enum { FIRST_SAMPLE_ROOM = 8, MOST_SAMPLES = 512, SAMPLES_AT_ONCE = 3 };

static size_t size_for(uint32_t room)
{
    return sizeof(struct spool_series) + room * sizeof(union series_item);
}

static struct spool_series *series_of(const struct stats_shard *shard)
{
    return shard->series ? spool_at(shard->series) : NULL;
}

/* Past the limit a shard still gets one empty block, which counts what its trace lacks. */
static struct spool_series *extend_trace(struct stats_lane *lane, struct stats_shard *shard,
                                         size_t limit)
{
    struct spool_series *full = series_of(shard);
    uint32_t room = full ? 2 * full->room : FIRST_TRACE_ROOM;
    uint64_t *used = &spool_header()->trace_bytes;

    if (room > LARGEST_TRACE_ROOM)
        room = LARGEST_TRACE_ROOM;
    if (LOAD(spool.crowded) || LOAD(*used) + size_for(room) > limit)
        room = 0;

    struct spool_series *series = room || !full ? stats_lane_allocate(lane, size_for(room)) : NULL;
    if (!series)
        return full;

    __atomic_fetch_add(used, size_for(room), __ATOMIC_RELAXED);
    *series = (struct spool_series){.older = shard->series, .room = room};
    PUBLISH(shard->series, spool_ref_of(series));
    return series;
}

void stats_trace(struct stats_lane *lane, struct stats_shard *shard,
                 const struct stats_event *event, size_t limit)
{
    struct spool_series *series = series_of(shard);

    if (UNLIKELY(!series || (series->count == series->room && !series->untraced_calls)))
        series = extend_trace(lane, shard, limit);

    if (UNLIKELY(!series)) {
        __atomic_fetch_add(&spool_header()->untraced_calls, 1, __ATOMIC_RELAXED);
        return;
    }
    if (UNLIKELY(series->count == series->room)) {
        cpu_local_add(&series->untraced_calls, 1);
        return;
    }

    series->items[series->count].event = *event;
    PUBLISH(series->count, series->count + 1);
}

/* Drops each sample whose neighbours are no further apart than a new, larger width. */
static void thin_out(struct stats_shard *shard, struct spool_series *series)
{
    while (series->count > series->room - series->room / 4) {
        uint64_t width = shard->state[TIMELINE_WIDTH] + shard->state[TIMELINE_WIDTH] / 2;
        union series_item *items = series->items;
        uint32_t kept = 1;

        for (uint32_t i = 1; i < series->count; i++)
            if (i + 1 == series->count ||
                items[i + 1].sample.time - items[kept - 1].sample.time > width)
                items[kept++] = items[i];

        PUBLISH(series->count, kept);
        shard->state[TIMELINE_WIDTH] = width;
    }
}

static struct spool_series *with_room_for_samples(struct stats_lane *lane,
                                                  struct stats_shard *shard)
{
    struct spool_series *old = series_of(shard);

    if (old && old->count + SAMPLES_AT_ONCE <= old->room)
        return old;

    uint32_t room = old ? 8 * old->room : FIRST_SAMPLE_ROOM;
    bool may_grow = room <= (LOAD(spool.full) ? 8 * FIRST_SAMPLE_ROOM : MOST_SAMPLES);
    struct spool_series *series = may_grow ? stats_lane_allocate(lane, size_for(room)) : NULL;

    if (!series) {
        if (old)
            thin_out(shard, old);
        return old && old->count + SAMPLES_AT_ONCE <= old->room ? old : NULL;
    }

    if (old)
        memcpy(series, old, size_for(old->count));
    else
        shard->state[TIMELINE_WIDTH] = CPU_TICKS_IN_A_FEW_MILLISECONDS;
    series->room = room;
    series->is_timeline = true;
    PUBLISH(shard->series, spool_ref_of(series));
    return series;
}

static void add_sample(struct spool_series *series, const struct stats_shard *shard, uint64_t time)
{
    uint64_t last = series->count ? series->items[series->count - 1].sample.time : 0;

    series->items[series->count].sample =
        (struct series_sample){time > last ? time : last, {shard->cells[0], shard->cells[1]}};
    PUBLISH(series->count, series->count + 1);
}

void stats_timeline_sample(struct stats_lane *lane, struct stats_shard *shard, unsigned cell,
                           uint64_t amount, uint64_t start, uint64_t end)
{
    struct spool_series *series = with_room_for_samples(lane, shard);
    uint64_t until = shard->state[TIMELINE_UNTIL];

    /* A short call just past the width needs one sample. A long one, or one after a pause, needs
     * its own beginning marked, and the end of what came before. */
    if (series && (!series->count || end - until > shard->state[TIMELINE_WIDTH] / 4)) {
        if (series->count && until < start)
            add_sample(series, shard, until);
        add_sample(series, shard, start);
    }

    cpu_local_add(&shard->cells[cell], amount);
    if (series)
        add_sample(series, shard, end);
    STORE(shard->state[TIMELINE_UNTIL], end + shard->state[TIMELINE_WIDTH]);
}
