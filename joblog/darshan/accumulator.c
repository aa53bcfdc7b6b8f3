#include "joblog/darshan/accumulator.h"

#include "base/id_table.h"

#include <stdlib.h>

enum rule {
    PLAIN_SUM,
    MEASURED_SUM, /* -1 once it is negative */
    REAL_SUM,
    LAST,
    HIGHEST,
    EARLIEST,
    LATEST,
    SLOWEST_CALL,
    TOP_FOUR,
    NO_RULE
};

/* The one record that stands for many in `darshan-parser --total`. */
struct summary_record {
    struct record total;
    struct role_columns columns;
    bool has_records;

    /* For each rule, the columns that follow it. */
    uint8_t counts[NO_RULE];
    uint8_t ruled[NO_RULE][LAYER_MOST_COUNTERS];
};

enum { TOP = STATS_TOP4_VALUES / 2 };

#define EACH_COLUMN(summary, rule, column)                         \
    for (unsigned at = 0, count = (summary)->counts[rule], column; \
         at < count && (column = (summary)->ruled[rule][at], true); at++)

static enum rule rule_of(const struct module *module, uint32_t column)
{
    const struct stats_counter *counter = &module->cls->counters[column];
    bool is_real = module_column_is_real(module, column);
    unsigned id = module_id(module);

    switch (counter->merge) {
    case STATS_SUM:
        if (is_real)
            return REAL_SUM;
        return id == LAYER_MPIIO || id == LAYER_STDIO ? PLAIN_SUM : MEASURED_SUM;
    case STATS_MAX:
        if (is_real)
            return LATEST;
        return counter->role == ROLE_LAST_BYTE_READ || counter->role == ROLE_LAST_BYTE_WRITTEN
                   ? HIGHEST
                   : LAST;
    case STATS_MIN_NONZERO:
        return EARLIEST;
    case STATS_ARG_MAX:
        return counter->span == 1 ? SLOWEST_CALL : NO_RULE;
    case STATS_TOP4:
        return TOP_FOUR;
    default:
        return NO_RULE;
    }
}

static void summary_record_start(struct summary_record *summary, const struct module *module)
{
    *summary =
        (struct summary_record){.total.module = module, .columns = role_columns_of(module->cls)};

    for (uint32_t column = 0; column < module_columns(module); column++) {
        enum rule rule = rule_of(module, column);

        if (rule != NO_RULE)
            summary->ruled[rule][summary->counts[rule]++] = (uint8_t)column;
    }
}

static bool beats(const union column *a, const union column *b)
{
    if (a[TOP].integer != b[TOP].integer)
        return a[TOP].integer > b[TOP].integer;
    return a->integer > b->integer;
}

/* Each points at four values, which their four counts follow. */
static void add_top_four(union column *into, const union column *from)
{
    bool is_held[TOP] = {false};

    for (int i = 0; i < TOP; i++) {
        for (int slot = 0; slot < TOP; slot++) {
            if (into[slot].integer == from[i].integer) {
                into[TOP + slot].integer =
                    wrapping_sum(into[TOP + slot].integer, from[TOP + i].integer);
                is_held[i] = true;
            }
        }
    }

    for (int i = 0; i < TOP && from[i].integer != 0; i++) {
        int slot = 0;

        if (is_held[i])
            continue;
        while (slot < TOP && beats(&into[slot], &from[i]))
            slot++;
        if (slot == TOP)
            return;

        for (int moved = TOP - 1; moved > slot; moved--) {
            into[moved] = into[moved - 1];
            into[TOP + moved] = into[TOP + moved - 1];
        }
        into[slot] = from[i];
        into[TOP + slot] = from[TOP + i];
    }
}

static void add_integers(struct summary_record *summary, const union column *from)
{
    union column *into = summary->total.columns;

    EACH_COLUMN (summary, PLAIN_SUM, i)
        into[i].integer = wrapping_sum(into[i].integer, from[i].integer);
    EACH_COLUMN (summary, MEASURED_SUM, i) {
        int64_t sum = wrapping_sum(into[i].integer, from[i].integer);

        into[i].integer = sum < 0 ? -1 : sum;
    }
    EACH_COLUMN (summary, LAST, i)
        into[i] = from[i];
    EACH_COLUMN (summary, HIGHEST, i)
        if (from[i].integer > into[i].integer)
            into[i] = from[i];
    EACH_COLUMN (summary, TOP_FOUR, i)
        add_top_four(&into[i], &from[i]);
}

static void add_reals(struct summary_record *summary, const union column *from)
{
    const struct stats_counter *counters = summary->total.module->cls->counters;
    union column *into = summary->total.columns;

    EACH_COLUMN (summary, REAL_SUM, i)
        into[i].real += from[i].real;
    EACH_COLUMN (summary, EARLIEST, i)
        if (from[i].real > 0 && (into[i].real == 0 || from[i].real < into[i].real))
            into[i] = from[i];
    EACH_COLUMN (summary, LATEST, i)
        if (from[i].real > into[i].real)
            into[i] = from[i];
    EACH_COLUMN (summary, SLOWEST_CALL, i) {
        if (from[i].real > into[i].real) {
            into[i] = from[i];
            into[counters[i].link] = from[counters[i].link];
        }
    }
}

/* The fastest rank is side 0, and the slowest side 1. They mean something only for one file. */
static void add_extreme_rank(struct summary_record *summary, const struct record *record, int side)
{
    const int16_t *at = summary->columns.of;
    const union column *from = record->columns;
    union column *rank = &summary->total.columns[at[ROLE_FASTEST_RANK + side]];
    union column *time = &summary->total.columns[at[ROLE_FASTEST_TIME + side]];
    bool is_shared = record->rank == RANK_SHARED;

    if (summary->total.id != record->id) {
        rank[0].integer = rank[1].integer = -1;
        time->real = 0;
        return;
    }

    double offered = from[at[ROLE_FASTEST_TIME + side]].real;

    if (!is_shared)
        offered = from[at[ROLE_READ_TIME]].real + from[at[ROLE_WRITE_TIME]].real +
                  from[at[ROLE_META_TIME]].real;
    if (summary->has_records && !(side ? offered > time->real : offered < time->real))
        return;

    time->real = offered;
    if (is_shared) {
        memcpy(rank, &from[at[ROLE_FASTEST_RANK + side]], 2 * sizeof *rank);
    } else {
        rank[0].integer = record->rank;
        rank[1].integer =
            wrapping_sum(from[at[ROLE_BYTES_READ]].integer, from[at[ROLE_BYTES_WRITTEN]].integer);
    }
}

static void summary_record_add(struct summary_record *summary, const struct record *record)
{
    struct record *total = &summary->total;

    if (!summary->has_records) {
        total->id = record->id;
        total->rank = record->rank;
    }
    if (total->rank != record->rank)
        total->rank = RANK_SHARED;

    add_integers(summary, record->columns);
    add_reals(summary, record->columns);
    add_extreme_rank(summary, record, 0);
    add_extreme_rank(summary, record, 1);

    if (total->id != record->id)
        total->id = 0;
    summary->has_records = true;
}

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
    struct id_table by_key;
    struct buffer items;
};

struct accumulator {
    struct summary_record summary;
    int64_t job_ranks;
    bool wants_files;

    int64_t bytes;
    double shared_time;
    struct keyed_list ranks;
    struct keyed_list files;
};

/* A new item is all zeros. NULL when memory runs out. */
static void *keyed_item(struct keyed_list *list, uint64_t key, size_t size)
{
    return id_table_element(&list->by_key, key, &list->items, size);
}

static void keyed_list_free(struct keyed_list *list)
{
    id_table_free(&list->by_key);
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

static bool add_time(struct accumulator *accumulator, const struct record *record)
{
    const int16_t *at = accumulator->summary.columns.of;

    if (record->rank < 0) {
        accumulator->shared_time += record->columns[at[ROLE_SLOWEST_TIME]].real;
        return true;
    }

    struct rank_times *times =
        keyed_item(&accumulator->ranks, (uint64_t)record->rank, sizeof *times);
    double read = record->columns[at[ROLE_READ_TIME]].real;
    double write = record->columns[at[ROLE_WRITE_TIME]].real;
    double meta = record->columns[at[ROLE_META_TIME]].real;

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
    const int16_t *at = accumulator->summary.columns.of;
    const union column *columns = record->columns;
    struct file_totals *file = keyed_item(&accumulator->files, record->id, sizeof *file);

    if (!file)
        return false;

    file->read = wrapping_sum(file->read, columns[at[ROLE_BYTES_READ]].integer);
    file->written = wrapping_sum(file->written, columns[at[ROLE_BYTES_WRITTEN]].integer);
    file->ranks = record->rank < 0 || file->ranks == ALL_RANKS ? ALL_RANKS : file->ranks + 1;

    if (at[ROLE_LAST_BYTE_READ] < 0)
        file->offset = NO_OFFSET;
    else
        file->offset = MAX(file->offset, MAX(columns[at[ROLE_LAST_BYTE_READ]].integer,
                                             columns[at[ROLE_LAST_BYTE_WRITTEN]].integer));
    return true;
}

bool accumulator_inject(struct accumulator *accumulator, const struct record *record)
{
    const int16_t *at = accumulator->summary.columns.of;

    summary_record_add(&accumulator->summary, record);
    accumulator->bytes =
        wrapping_sum(accumulator->bytes, record->columns[at[ROLE_BYTES_READ]].integer);
    accumulator->bytes =
        wrapping_sum(accumulator->bytes, record->columns[at[ROLE_BYTES_WRITTEN]].integer);
    return add_time(accumulator, record) &&
           (!accumulator->wants_files || add_file(accumulator, record));
}

static void add_to_category(struct category_totals *totals, const struct file_totals *file,
                            int64_t job_ranks)
{
    totals->files++;
    totals->bytes_read = wrapping_sum(totals->bytes_read, file->read);
    totals->bytes_written = wrapping_sum(totals->bytes_written, file->written);
    totals->most_read = MAX(totals->most_read, file->read);
    totals->most_written = MAX(totals->most_written, file->written);

    if (file->offset == NO_OFFSET) {
        totals->offset_sum = totals->highest_offset = NO_OFFSET;
    } else {
        totals->offset_sum = wrapping_sum(totals->offset_sum, file->offset);
        totals->highest_offset = MAX(totals->highest_offset, file->offset);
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
    int64_t ranks = accumulator->job_ranks;

    BUFFER_EACH (const struct file_totals, file, &accumulator->files.items) {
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
    struct rank_times slowest = {0};

    BUFFER_EACH (const struct rank_times, times, &accumulator->ranks.items)
        if (times->io > slowest.io || (times->io == slowest.io && times->rank < slowest.rank))
            slowest = *times;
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
