#include "joblog/darshan/accumulator.h"

#include "base/id_table.h"
#include "joblog/darshan/summary_record.h"

#include <stdlib.h>

enum { ALL_RANKS = -1, NO_OFFSET = -1, MIB = 1 << 20 };

struct rank_times {
    int64_t rank;
    double io;
    double rw;
    double meta;
};

struct file_totals {
    int64_t read;
    int64_t written;
    int64_t offset;
    int64_t ranks;
};

/* Items of one size in the order of their first use, found by a key. */
struct keyed_list {
    struct id_table ends;
    struct buffer items;
};

struct accumulator {
    struct summary_record summary;
    int64_t job_ranks;
    bool wants_files;
    int highest_read; /* the column, which that of writes follows; -1 if there is none */

    int64_t bytes;
    double shared_time;
    struct keyed_list ranks;
    struct keyed_list files;
};

/* A new item is all zeros. NULL when memory runs out. */
static void *keyed_item(struct keyed_list *list, uint64_t key, size_t size)
{
    union id_value *end = id_table_place(&list->ends, key);

    if (!end || (!end->number && !buffer_reserve(&list->items, size)))
        return NULL;

    if (!end->number) {
        memset(list->items.bytes + list->items.size, 0, size);
        end->number = list->items.size += size;
    }
    return list->items.bytes + end->number - size;
}

static void keyed_list_free(struct keyed_list *list)
{
    id_table_free(&list->ends);
    buffer_free(&list->items);
}

bool accumulator_supports(unsigned module_id)
{
    return module_id == LAYER_POSIX || module_id == LAYER_MPIIO || module_id == LAYER_STDIO ||
           module_id == LAYER_DFS || module_id == LAYER_DAOS;
}

struct accumulator *accumulator_create(const struct module *module, int64_t ranks, bool wants_files)
{
    struct accumulator *accumulator = calloc(1, sizeof *accumulator);

    if (!accumulator)
        return NULL;

    summary_record_start(&accumulator->summary, module);
    accumulator->job_ranks = ranks;
    accumulator->wants_files = wants_files;
    accumulator->highest_read = module_find(module, "MAX_BYTE_READ");
    return accumulator;
}

void accumulator_destroy(struct accumulator *accumulator)
{
    if (!accumulator)
        return;

    keyed_list_free(&accumulator->ranks);
    keyed_list_free(&accumulator->files);
    free(accumulator);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool add_time(struct accumulator *accumulator, const struct record *record)
{
    const struct rank_columns *at = &accumulator->summary.columns;

    if (record->rank < 0) {
        accumulator->shared_time += record->columns[at->fastest_time + 1].real;
        return true;
    }

    struct rank_times *times =
        keyed_item(&accumulator->ranks, (uint64_t)record->rank, sizeof *times);
    double read = record->columns[at->times[0]].real;
    double write = record->columns[at->times[1]].real;
    double meta = record->columns[at->times[2]].real;

    if (!times)
        return false;

    times->rank = record->rank;
    times->io += meta + read + write;
    times->rw += read + write;
    times->meta += meta;
    return true;
}

static bool add_file(struct accumulator *accumulator, const struct record *record)
{
    const int *bytes = accumulator->summary.columns.bytes;
    const union column *columns = record->columns;
    int highest = accumulator->highest_read;
    struct file_totals *file = keyed_item(&accumulator->files, record->id, sizeof *file);

    if (!file)
        return false;

    file->read = wrapping_sum(file->read, columns[bytes[0]].integer);
    file->written = wrapping_sum(file->written, columns[bytes[1]].integer);
    file->ranks = record->rank < 0 || file->ranks == ALL_RANKS ? ALL_RANKS : file->ranks + 1;

    if (highest < 0)
        file->offset = NO_OFFSET;
    else
        file->offset =
            larger(file->offset, larger(columns[highest].integer, columns[highest + 1].integer));
    return true;
}

bool accumulator_inject(struct accumulator *accumulator, const struct record *record)
{
    const int *bytes = accumulator->summary.columns.bytes;

    summary_record_add(&accumulator->summary, record);
    accumulator->bytes = wrapping_sum(accumulator->bytes, record->columns[bytes[0]].integer);
    accumulator->bytes = wrapping_sum(accumulator->bytes, record->columns[bytes[1]].integer);
    return add_time(accumulator, record) &&
           (!accumulator->wants_files || add_file(accumulator, record));
}

static void add_to_category(struct category_totals *totals, const struct file_totals *file,
                            int64_t job_ranks)
{
    totals->files++;
    totals->bytes_read = wrapping_sum(totals->bytes_read, file->read);
    totals->bytes_written = wrapping_sum(totals->bytes_written, file->written);
    totals->most_read = larger(totals->most_read, file->read);
    totals->most_written = larger(totals->most_written, file->written);

    if (file->offset == NO_OFFSET) {
        totals->offset_sum = totals->highest_offset = NO_OFFSET;
    } else {
        totals->offset_sum = wrapping_sum(totals->offset_sum, file->offset);
        totals->highest_offset = larger(totals->highest_offset, file->offset);
    }

    bool is_everyone = totals->ranks == ALL_RANKS || file->ranks == ALL_RANKS ||
                       totals->ranks + file->ranks >= job_ranks;

    totals->ranks = is_everyone ? ALL_RANKS : totals->ranks + file->ranks;
}

static enum file_category sharing_of(const struct file_totals *file)
{
    if (file->ranks == ALL_RANKS)
        return FILES_SHARED;
    return file->ranks == 1 ? FILES_UNIQUE : FILES_PARTLY_SHARED;
}

static void emit_categories(const struct accumulator *accumulator, struct category_totals *totals)
{
    const struct file_totals *files = (const void *)accumulator->files.items.bytes;
    int64_t ranks = accumulator->job_ranks;

    for (size_t i = 0; i < accumulator->files.items.size / sizeof *files; i++) {
        const struct file_totals *file = &files[i];

        add_to_category(&totals[FILES_ALL], file, ranks);
        add_to_category(&totals[sharing_of(file)], file, ranks);

        if (file->read > 0 && file->written > 0)
            add_to_category(&totals[FILES_READ_WRITE], file, ranks);
        else if (file->read > 0 && file->written == 0)
            add_to_category(&totals[FILES_READ_ONLY], file, ranks);
        else if (file->written > 0 && file->read == 0)
            add_to_category(&totals[FILES_WRITE_ONLY], file, ranks);
    }
}

static struct rank_times slowest_rank(const struct accumulator *accumulator)
{
    const struct rank_times *ranks = (const void *)accumulator->ranks.items.bytes;
    struct rank_times slowest = {0};

    for (size_t i = 0; i < accumulator->ranks.items.size / sizeof *ranks; i++)
        if (ranks[i].io > slowest.io || (ranks[i].io == slowest.io && ranks[i].rank < slowest.rank))
            slowest = ranks[i];
    return slowest;
}

void accumulator_emit(const struct accumulator *accumulator, struct derived_metrics *metrics,
                      struct record *summary)
{
    struct rank_times slowest = slowest_rank(accumulator);

    *summary = accumulator->summary.total;
    *metrics = (struct derived_metrics){
        .bytes = accumulator->bytes,
        .slowest_rank = slowest.rank,
        .slowest_io_time = slowest.io,
        .slowest_rw_time = slowest.rw,
        .slowest_meta_time = slowest.meta,
        .shared_time = accumulator->shared_time,
        .time = slowest.io + accumulator->shared_time,
    };

    if (metrics->time != 0)
        metrics->mib_per_second = (double)metrics->bytes / MIB / metrics->time;
    emit_categories(accumulator, metrics->categories);
}
