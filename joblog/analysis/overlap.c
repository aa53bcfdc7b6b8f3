#include "joblog/analysis/overlap.h"

#include "base/hash.h"

struct layered_file {
    uint64_t upper[TRAFFIC_COUNTERS_COUNT];
    uint64_t lower[TRAFFIC_COUNTERS_COUNT];
    uint64_t longest_rank_ns; /* in MPI-IO */
    uint64_t *row;
    struct layered_file *next;
};

static uint64_t key_of(const struct record *record, int64_t rank)
{
    return hash_mix(hash_mix(0, record->id), (uint64_t)rank);
}

static struct layered_file *note_upper(struct overlap *overlap, const struct record *record,
                                       uint64_t ns)
{
    union id_value *known = id_table_place(&overlap->files, record->id);
    union id_value *time = id_table_place(&overlap->rank_times, key_of(record, record->rank));

    if (!known || !time)
        return NULL;

    struct layered_file *file = known->pointer;

    if (!file) {
        file = known->pointer = arena_allocate(&overlap->memory, sizeof *file);
        if (!file)
            return NULL;
        *file = (struct layered_file){.next = overlap->first};
        overlap->first = file;
    }

    time->number += ns;
    if (file->longest_rank_ns < time->number)
        file->longest_rank_ns = time->number;
    return file;
}

/* One layer may have a shared record where the other has one for each rank. */
static uint64_t covered_ns(const struct overlap *overlap, const struct layered_file *file,
                           const struct record *record)
{
    if (record->rank == RANK_SHARED)
        return file->longest_rank_ns;
    return id_table_get(&overlap->rank_times, key_of(record, record->rank)).number +
           id_table_get(&overlap->rank_times, key_of(record, RANK_SHARED)).number;
}

bool overlap_add(struct overlap *overlap, const struct record *record, const uint64_t *traffic,
                 uint64_t *file_row, uint64_t *rank_ns)
{
    unsigned module = module_id(record->module);
    struct layered_file *file = NULL;
    uint64_t *row = file_row;

    if (module == LAYER_MPIIO) {
        if (!(file = note_upper(overlap, record, *rank_ns)))
            return false;
        file->row = file_row;
        row = file->upper;
    } else if (module == LAYER_POSIX &&
               (file = id_table_get(&overlap->files, record->id).pointer)) {
        uint64_t covered = covered_ns(overlap, file, record);

        *rank_ns -= covered < *rank_ns ? covered : *rank_ns;
        row = file->lower;
    }

    stats_merge(&traffic_class, row, traffic);
    return true;
}

void overlap_finish(struct overlap *overlap)
{
    static const unsigned times[] = {TRAFFIC_READ_TIME, TRAFFIC_WRITE_TIME, TRAFFIC_META_TIME};

    for (struct layered_file *file = overlap->first; file; file = file->next) {
        uint64_t *counted = traffic_bytes(file->lower) ? file->lower : file->upper;
        const uint64_t *timed =
            traffic_time(file->lower) > traffic_time(file->upper) ? file->lower : file->upper;

        for (size_t i = 0; i < COUNT_OF(times); i++)
            counted[times[i]] = timed[times[i]];
        counted[TRAFFIC_MAPS] = file->lower[TRAFFIC_MAPS];
        stats_merge(&traffic_class, file->row, counted);
    }

    id_table_free(&overlap->files);
    id_table_free(&overlap->rank_times);
    arena_free(&overlap->memory);
}
