/* Merges the shards of a node into one row. */
#include "stats/histogram.h"
#include "stats/merge.h"
#include "stats/reader.h"

static const uint64_t *cells_of(struct reader *reader, const struct stats_shard *shard,
                                const struct stats_class *cls, unsigned part)
{
    if (part == STATS_MAIN)
        return shard->cells;

    spool_ref ref = part < STATS_PARTS ? FOLLOW(shard->parts[part - 1]) : 0;
    return ref ? reader_object_at(reader, ref, cls->part_cells[part] * sizeof(uint64_t)) : NULL;
}

/* Fills a row of zeros with all but the top-4 counters. */
static void read_shard(struct reader *reader, const struct stats_shard *shard,
                       const struct stats_class *cls, uint64_t *row)
{
    const uint64_t *parts[STATS_DERIVED + 1];

    for (unsigned part = 0; part <= STATS_DERIVED; part++)
        parts[part] = cells_of(reader, shard, cls, part);

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        if (parts[counter->part] && !stats_top4_length(counter))
            row[i] = LOAD(parts[counter->part][counter->cell]);
    }
}

/* A slot that is being taken can show its first count beside the 0 that marked it free. */
static struct stats_frequency read_slot(const uint64_t *value, const uint64_t *count)
{
    struct stats_frequency slot = {.value = LOAD(*value)};

    if (slot.value)
        slot.count = LOAD(*count);
    return slot;
}

/* False if some value's count is missing or too low. */
static bool gather_top4(struct reader *reader, const struct top4_cells *cells,
                        struct stats_frequency *list, size_t *length)
{
    uint64_t table_ref = FOLLOW(cells->table);
    bool exact = true;

    for (size_t i = 0; i < COUNT_OF(cells->values); i++)
        exact &= stats_frequency_add(list, length, MOST_FREQUENCIES,
                                     read_slot(&cells->values[i], &cells->counts[i]));
    if (!table_ref)
        return exact;

    const struct top4_table *table =
        table_ref == TOP4_NO_ROOM ? NULL : reader_object_at(reader, table_ref, sizeof *table);
    if (!table)
        return false;

    for (size_t i = 0; i < TOP4_TABLE_SLOTS; i++)
        exact &= stats_frequency_add(list, length, MOST_FREQUENCIES,
                                     read_slot(&table->values[i], &table->counts[i]));
    return exact && !LOAD(table->evicted);
}

/* Turns the references that the slots hold into addresses. */
static bool follow_tuples(struct reader *reader, struct stats_frequency *list, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        list[i].value = (uintptr_t)reader_object_at(reader, list[i].value,
                                                    STATS_TUPLE_WORDS * sizeof(uint64_t));
        if (!list[i].value)
            return false;
    }
    return true;
}

/* The shards' whole tables are joined before four are chosen, so threads cost no accuracy. */
static void read_top4(struct reader *reader, struct shard_list shards,
                      const struct stats_class *cls, uint32_t index, uint64_t *row)
{
    const struct stats_counter *counter = &cls->counters[index];
    struct stats_frequency *list = (struct stats_frequency *)reader->frequencies.bytes;
    size_t length = 0;

    for (size_t i = 0; i < shards.count; i++) {
        const uint64_t *cells = cells_of(reader, shards.items[i], cls, counter->part);

        if (cells && !gather_top4(reader, (const void *)&cells[counter->cell], list, &length))
            row[counter->link] = 1;
    }
    if (counter->merge == STATS_TOP4)
        stats_frequency_top4(list, length, &row[index]);
    else if (follow_tuples(reader, list, length))
        stats_frequency_top4_tuples(list, length, &row[index]);
}

uint64_t reader_nanoseconds(const struct reader *reader, unsigned unit, uint64_t ticks)
{
    if (unit == STATS_TIME)
        ticks = ticks > reader->origin.ticks ? ticks - reader->origin.ticks : 1;

    uint64_t whole = clock_ticks_to_ns(ticks, reader->ns_per_tick);

    return unit == STATS_TIME ? reader->origin.unix_ns + whole : whole;
}

void reader_merge_shards(struct reader *reader, struct shard_list shards,
                         const struct stats_class *cls, uint64_t *values)
{
    size_t row_size = cls->count * sizeof *values;

    if (shards.count == 0)
        return;

    read_shard(reader, shards.items[0], cls, values);
    for (size_t i = 1; i < shards.count; i++) {
        void *row = buffer_reserve(&reader->row, row_size);

        if (!row)
            break;
        read_shard(reader, shards.items[i], cls, memset(row, 0, row_size));
        stats_merge(cls, values, row);
    }

    for (uint32_t i = 0; i < cls->count; i++) {
        unsigned unit = cls->counters[i].unit;

        if (stats_top4_length(&cls->counters[i]))
            read_top4(reader, shards, cls, i, values);
        else if ((unit == STATS_TIME || unit == STATS_DURATION) && values[i] &&
                 (cls->flags & STATS_IN_TICKS))
            values[i] = reader_nanoseconds(reader, unit, values[i]);
    }

    if ((cls->flags & STATS_HISTOGRAM) && (cls->flags & STATS_IN_TICKS) &&
        cls->count >= HISTOGRAM_BINS)
        histogram_scale(values, reader->ns_per_tick);
}
