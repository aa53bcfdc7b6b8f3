#include "transport/peek.h"

#include "stats/codec.h"

static struct stats_class *decode_class(struct peek *peek, spool_ref ref,
                                        const struct spool_class *stored)
{
    uint64_t count = stored->count;
    uint64_t size = stored->encoded_size;
    struct stats_class *cls = NULL;

    if (!spool_view_at(&peek->view, ref, sizeof *stored + count * sizeof *stored->places + size))
        return NULL;

    struct cursor encoded = cursor_over(&stored->places[count], size);

    if (stats_decode_class(&encoded, &peek->memory, &cls) != UCS_OK || cls->count != count)
        return NULL;

    for (uint32_t i = 0; i < count; i++) {
        struct stats_counter *counter = (struct stats_counter *)&cls->counters[i];
        struct spool_place place = stored->places[i];

        counter->part = place.part < STATS_PARTS ? (uint8_t)place.part : STATS_DERIVED;
        counter->cell = place.cell;
    }
    return cls;
}

static bool insert_class(struct peek *peek, struct peek_class **link, spool_ref ref,
                         struct stats_class *cls)
{
    struct peek_class *known = arena_allocate(&peek->memory, sizeof *known);
    uint64_t *rows = arena_allocate(&peek->memory, 3 * sizeof *rows * cls->count);

    if (!known || !rows)
        return false;

    *known = (struct peek_class){.next = *link, .ref = ref, .cls = cls, .row = rows};
    known->spare = known->row + cls->count;
    known->kept = known->spare + cls->count;
    *link = known;
    return true;
}

bool peek_refresh(struct peek *peek, const struct spool_view *view)
{
    spool_ref newest = FOLLOW(((const struct spool_header *)view->base)->classes);
    struct peek_class **end = &peek->classes;
    spool_ref ref = newest;

    peek->view = *view;
    while (*end)
        end = &(*end)->next;

    for (size_t steps = 0; ref != peek->newest_class && steps < PEEK_LONGEST_LIST; steps++) {
        const struct spool_class *stored = spool_view_at(view, ref, sizeof *stored);
        struct stats_class *cls = stored ? decode_class(peek, ref, stored) : NULL;

        if (!cls)
            break;
        if (!insert_class(peek, end, ref, cls)) {
            *end = NULL;
            return false;
        }
        ref = stored->next;
    }
    peek->newest_class = newest;
    return true;
}

const struct stats_node *peek_node(const struct peek *peek, spool_ref ref)
{
    const struct stats_node *node = spool_view_at(&peek->view, ref, sizeof *node);

    return node ? spool_view_at(&peek->view, ref, sizeof *node + node->name_length) : NULL;
}

struct peek_class *peek_class_of(const struct peek *peek, const struct stats_node *node)
{
    struct peek_class *known = peek->classes;

    while (known && known->ref != node->cls)
        known = known->next;
    return known;
}

static uint64_t read_cell(const struct peek *peek, spool_ref ref, const struct stats_shard *shard,
                          const struct stats_counter *counter)
{
    uint64_t part = 0;

    if (counter->part == STATS_MAIN)
        part = ref + offsetof(struct stats_shard, cells) / SPOOL_WORD;
    else if (counter->part < STATS_PARTS)
        part = FOLLOW(shard->parts[counter->part - 1]);

    const uint64_t *cell =
        part ? spool_view_at(&peek->view, part + counter->cell, sizeof *cell) : NULL;

    return cell ? LOAD(*cell) : 0;
}

static uint64_t merged(unsigned rule, uint64_t held, uint64_t value)
{
    switch (rule) {
    case STATS_SUM:
        return held + value;
    case STATS_MAX:
        return value > held ? value : held;
    case STATS_MIN:
    case STATS_MIN_NONZERO:
        return value - 1 < held - 1 ? value : held;
    default:
        return held;
    }
}

void peek_merge(const struct peek *peek, const struct stats_node *node,
                const struct stats_class *cls, const uint32_t *counters, size_t count,
                uint64_t *row)
{
    spool_ref ref = FOLLOW(node->shards);

    for (size_t steps = 0; steps < PEEK_LONGEST_LIST; steps++) {
        const struct stats_shard *shard = spool_view_at(&peek->view, ref, sizeof *shard);

        if (!shard)
            return;

        for (size_t i = 0; i < (counters ? count : cls->count); i++) {
            const struct stats_counter *counter = &cls->counters[counters ? counters[i] : i];

            row[i] = merged(counter->merge, row[i], read_cell(peek, ref, shard, counter));
        }
        ref = shard->next;
    }
}

void peek_totals(const struct peek *peek, struct peek_class *known)
{
    const struct spool_class *stored = spool_view_at(&peek->view, known->ref, sizeof *stored);
    size_t row_size = known->cls->count * sizeof *known->row;
    spool_ref ref = stored ? FOLLOW(stored->totals) : 0;

    memset(known->row, 0, row_size);
    for (size_t steps = 0; steps < PEEK_LONGEST_LIST; steps++) {
        const struct spool_totals *lane = spool_view_at(&peek->view, ref, sizeof *lane + row_size);

        if (!lane)
            return;

        for (uint32_t i = 0; i < known->cls->count; i++)
            if (known->cls->counters[i].merge == STATS_SUM)
                known->row[i] += LOAD(lane->values[i]);
        ref = lane->next;
    }
}
