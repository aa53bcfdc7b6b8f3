#include "stats/reader.h"

#include "stats/codec.h"

static bool place_counters(struct stats_class *cls, const struct spool_class *stored)
{
    struct stats_counter *counters = (struct stats_counter *)cls->counters;

    memcpy(cls->part_cells, stored->part_cells, sizeof cls->part_cells);
    for (uint32_t i = 0; i < cls->count; i++) {
        struct spool_place place = stored->places[i];
        uint32_t width = stats_top4_length(&counters[i]) ? STATS_TOP4_CELLS : 1;

        if (place.part >= STATS_PARTS)
            continue;
        if (place.cell + width > cls->part_cells[place.part])
            return false;

        counters[i].part = (uint8_t)place.part;
        counters[i].cell = place.cell;
    }
    return true;
}

static struct reader_class *read_class(struct reader *reader, spool_ref ref)
{
    const struct spool_class *stored = reader_object_at(reader, ref, sizeof *stored);

    if (!stored)
        return NULL;

    uint32_t count = stored->count;
    uint32_t encoded_size = stored->encoded_size;

    if (!reader_object_at(reader, ref,
                          sizeof *stored + count * sizeof *stored->places + encoded_size))
        return NULL;

    struct cursor encoded = cursor_over(&stored->places[count], encoded_size);
    struct reader_class *known = arena_allocate(reader->memory, sizeof *known);
    struct stats_class *cls = NULL;
    ucs_status_t status = stats_decode_class(&encoded, reader->memory, &cls);

    if (!known || status == UCS_ERR_NO_MEMORY)
        return reader_fail(reader, UCS_ERR_NO_MEMORY);

    known->ref = ref;
    if (status != UCS_OK || cls->count != count || !place_counters(cls, stored))
        return known;

    known->cls = cls;
    known->kept = arena_allocate(reader->memory, count * sizeof *known->kept);
    return known->kept ? known : reader_fail(reader, UCS_ERR_NO_MEMORY);
}

/* A spool is filled from its start, so an older class has the lower reference. */
const struct stats_class *reader_class_at(struct reader *reader, spool_ref ref)
{
    struct reader_class **link = &reader->classes;

    while (*link && (*link)->ref < ref)
        link = &(*link)->next;

    if (!*link || (*link)->ref != ref) {
        struct reader_class *known = read_class(reader, ref);

        if (!known)
            return NULL;
        known->next = *link;
        *link = known;
    }
    return (*link)->cls ? (*link)->cls : reader_fail(reader, UCS_ERR_INVALID_PARAM);
}

void reader_learn_classes(struct reader *reader)
{
    spool_ref newest = FOLLOW(((const struct spool_header *)reader->view.base)->classes);

    for (spool_ref ref = newest; ref > reader->newest_class;) {
        const struct spool_class *stored = reader_object_at(reader, ref, sizeof *stored);

        if (!stored || !reader_class_at(reader, ref))
            return;
        ref = stored->next < ref ? stored->next : 0;
    }
    reader->newest_class = newest;
}

const struct spool_totals *reader_next_totals(struct reader *reader,
                                              const struct reader_class *known,
                                              const struct spool_totals *after, size_t *steps)
{
    const struct spool_class *stored = reader_object_at(reader, known->ref, sizeof *stored);
    spool_ref ref = after ? after->next : stored ? FOLLOW(stored->totals) : 0;
    size_t size = sizeof *after + known->cls->count * sizeof(uint64_t);

    return ref && ++*steps <= reader->view.size / size ? reader_object_at(reader, ref, size) : NULL;
}

void reader_totals(struct reader *reader, const struct reader_class *known, uint64_t *row)
{
    const struct spool_totals *lane = NULL;

    for (size_t steps = 0; (lane = reader_next_totals(reader, known, lane, &steps));)
        for (uint32_t i = 0; i < known->cls->count; i++)
            if (known->cls->counters[i].merge == STATS_SUM)
                row[i] += LOAD(lane->values[i]);
}

void reader_phase_totals(struct reader *reader, const struct reader_class *known, uint32_t counter,
                         uint64_t by_phase[PHASE_NUMBERS])
{
    const struct spool_totals *lane = NULL;

    for (size_t steps = 0; (lane = reader_next_totals(reader, known, lane, &steps));)
        by_phase[lane->phase % PHASE_NUMBERS] += LOAD(lane->values[counter]);
}

const uint64_t *reader_cells(struct reader *reader, const struct stats_shard *shard,
                             const struct stats_class *cls, unsigned part)
{
    if (part == STATS_MAIN)
        return shard->cells;

    spool_ref ref = part < STATS_PARTS ? FOLLOW(shard->parts[part - 1]) : 0;
    return ref ? reader_object_at(reader, ref, cls->part_cells[part] * sizeof(uint64_t)) : NULL;
}

void reader_read_shard(struct reader *reader, const struct stats_shard *shard,
                       const struct stats_class *cls, uint64_t *row)
{
    const uint64_t *parts[STATS_DERIVED + 1];

    for (unsigned part = 0; part <= STATS_DERIVED; part++)
        parts[part] = reader_cells(reader, shard, cls, part);

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        if (parts[counter->part] && !stats_top4_length(counter))
            row[i] = LOAD(parts[counter->part][counter->cell]);
    }
}

void reader_merge_shard(struct reader *reader, const struct stats_shard *shard,
                        const struct stats_class *cls, uint64_t *row)
{
    size_t size = cls->count * sizeof *row;
    void *own = buffer_reserve(&reader->row, size);

    if (!own) {
        reader_fail(reader, UCS_ERR_NO_MEMORY);
        return;
    }

    reader_read_shard(reader, shard, cls, memset(own, 0, size));
    stats_merge(cls, row, own);
}

void reader_merge_node(struct reader *reader, const struct stats_node *node,
                       const struct stats_class *cls, uint64_t *row)
{
    spool_ref ref = FOLLOW(node->shards);

    for (size_t steps = 0; ref && steps < READER_LONGEST_LIST; steps++) {
        const struct stats_shard *shard = reader_object_at(
            reader, ref, sizeof *shard + cls->part_cells[STATS_MAIN] * sizeof *row);

        if (!shard)
            return;
        reader_merge_shard(reader, shard, cls, row);
        ref = shard->next;
    }
}
