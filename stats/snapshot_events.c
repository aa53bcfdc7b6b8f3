/* Reads the traces and timelines of shards as events. */
#include "stats/missing.h"
#include "stats/reader.h"

/* `count` is given as it was when the bounds were checked. */
static const struct spool_series *series_at(struct reader *reader, spool_ref ref, uint32_t *count)
{
    const struct spool_series *series = reader_object_at(reader, ref, sizeof *series);

    if (!series)
        return NULL;

    *count = FOLLOW(series->count);
    return reader_object_at(reader, ref, sizeof *series + (size_t)*count * sizeof *series->items);
}

static struct stats_events *add_run(struct reader *reader, struct stats_tree *tree,
                                    struct stats_entry *entry, size_t room)
{
    struct stats_events *run = stats_entry_add_events(tree, entry, room);

    if (run)
        run->count = 0;
    else
        reader_fail(reader, UCS_ERR_NO_MEMORY);
    return run;
}

static void add_event(const struct reader *reader, struct stats_events *run,
                      struct stats_event event)
{
    event.start = reader_nanoseconds(reader, STATS_TIME, event.start);
    event.end = reader_nanoseconds(reader, STATS_TIME, event.end);
    run->items[run->count++] = event;
}

/* Samples may be being thinned out, so each is kept between the one before and the cells. */
static void read_timeline(struct reader *reader, const struct stats_shard *shard,
                          const struct spool_series *series, uint32_t count,
                          struct stats_events *run)
{
    const struct series_sample present = {LOAD(shard->state[TIMELINE_UNTIL]),
                                          {LOAD(shard->cells[0]), LOAD(shard->cells[1])}};
    struct series_sample before = {.time = count ? series->items[0].sample.time : present.time};

    for (uint32_t i = 0; i <= count; i++) {
        struct series_sample sample = i < count ? series->items[i].sample : present;
        uint64_t end = sample.time > before.time ? sample.time : before.time;

        for (unsigned cell = 0; cell < 2; cell++) {
            uint64_t sum =
                sample.sums[cell] < present.sums[cell] ? sample.sums[cell] : present.sums[cell];

            if (sum <= before.sums[cell])
                continue;

            add_event(reader, run,
                      (struct stats_event){before.time, end, .bytes = sum - before.sums[cell],
                                           .is_write = cell});
            before.sums[cell] = sum;
        }
        before.time = end;
    }
}

/* Each block goes in front of the newer ones. */
static void read_shard_events(struct reader *reader, const struct stats_shard *shard,
                              struct stats_tree *tree, struct stats_entry *entry)
{
    const struct spool_series *series;
    uint32_t count = 0;

    for (spool_ref ref = FOLLOW(shard->series); ref && (series = series_at(reader, ref, &count));
         ref = series->older) {
        bool is_timeline = series->is_timeline && entry->cls->part_cells[STATS_MAIN] >= 2;
        size_t words = (sizeof *series + (size_t)count * sizeof *series->items) / SPOOL_WORD;

        if (words > reader->series_words_left) {
            reader_fail(reader, UCS_ERR_INVALID_PARAM);
            return;
        }
        reader->series_words_left -= words;

        struct stats_events *run =
            add_run(reader, tree, entry, is_timeline ? 2 * ((size_t)count + 1) : count);

        if (run && is_timeline)
            read_timeline(reader, shard, series, count, run);
        for (uint32_t i = 0; run && !is_timeline && i < count; i++)
            add_event(reader, run, series->items[i].event);
    }
}

void reader_note_missing(struct reader *reader, struct stats_tree *tree, struct stats_entry *entry,
                         uint64_t calls, uint64_t untraced_calls)
{
    if (!calls && !untraced_calls)
        return;

    while (entry->parent && !stats_entry_is(entry, &stats_root_class))
        entry = entry->parent;

    struct stats_entry *missing = stats_entry_child(entry, &stats_missing_class);

    if (!missing)
        missing = stats_tree_add(tree, entry, &stats_missing_class, "", 0);
    if (!missing) {
        reader_fail(reader, UCS_ERR_NO_MEMORY);
        return;
    }

    missing->values[MISSING_CALLS] += calls;
    missing->values[MISSING_TRACED_CALLS] += untraced_calls;
}

void reader_add_events(struct reader *reader, struct shard_list shards, struct stats_tree *tree,
                       struct stats_entry *entry)
{
    for (size_t i = 0; i < shards.count; i++) {
        spool_ref ref = FOLLOW(shards.items[i]->series);
        const struct spool_series *newest =
            ref ? reader_object_at(reader, ref, sizeof *newest) : NULL;

        if (newest)
            reader_note_missing(reader, tree, entry, 0, LOAD(newest->untraced_calls));
        if (newest && !reader->scope.counters_only)
            read_shard_events(reader, shards.items[i], tree, entry);
    }
}
