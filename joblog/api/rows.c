/* The job reader's rows in public units: one at a time for a walk, or gathered into tables. */
#include "base/clock.h"
#include "base/listing.h"
#include "joblog/api/log.h"

static iotree_type_t type_of(const struct stats_counter *counter)
{
    switch (counter->unit) {
    case STATS_DURATION:
    case STATS_TIME:
    case STATS_REAL:
        return IOTREE_REAL;
    case STATS_ID:
        return IOTREE_ID;
    default:
        return IOTREE_INTEGER;
    }
}

static bool describe_layer(iotree_log_t *log, enum layer_id id)
{
    const struct stats_class *cls = layers[id].cls;
    const char **names = arena_allocate(&log->memory, cls->count * sizeof *names);
    iotree_type_t *types = arena_allocate(&log->memory, cls->count * sizeof *types);

    if (!names || !types)
        return false;

    for (uint32_t i = 0; i < cls->count; i++) {
        names[i] = cls->counters[i].name;
        types[i] = type_of(&cls->counters[i]);
    }
    log->layers[id] = (iotree_layer_t){modules[id].name, !layers[id].part_of && id != LAYER_BGQ,
                                       cls->count, names, types};
    return true;
}

/* Walking. */

struct walk {
    const iotree_log_t *log;
    iotree_row_visitor_t *visitor; /* NULL if the rows are only checked */
    void *argument;
    const struct job_reader *reader;
    bool has_trailer;
    bool has_ended;
};

static iotree_value_t public_value(const struct walk *walk, const struct stats_counter *counter,
                                   uint64_t value)
{
    if (counter->unit == STATS_DURATION)
        return (iotree_value_t){.real = (double)value / NS_PER_SECOND};
    if (counter->unit == STATS_TIME)
        return (iotree_value_t){.real =
                                    value ? job_info_seconds_at(&walk->reader->log.job, value) : 0};
    return (iotree_value_t){.id = stats_shown(counter, value)};
}

/* The job reader gives 0 for a column that Darshan didn't measure, which its record has as -1. It
 * does the same for our own counters in a log without a trailer. */
static bool is_missing(const struct walk *walk, const struct job_row *row, uint32_t at)
{
    const struct module *module = &modules[row->layer];

    if (row->values[at])
        return false;
    if (at >= module_columns(module))
        return !walk->has_trailer;
    if (!row->record)
        return false;

    union column stored = row->record->columns[at];

    return module_column_is_real(module, at) ? stored.real == -1 : stored.integer == -1;
}

static bool visit_row(void *context, const struct job_row *row)
{
    struct walk *walk = context;
    const struct stats_class *cls = layers[row->layer].cls;
    iotree_value_t values[LAYER_MOST_COUNTERS];
    uint8_t missing[LAYER_MOST_COUNTERS];

    if (!walk->visitor || job_row_has_only_hints(row))
        return true;

    for (uint32_t i = 0; i < cls->count; i++) {
        values[i] = public_value(walk, &cls->counters[i], row->values[i]);
        missing[i] = is_missing(walk, row, i);
    }

    const iotree_row_t shown = {
        .layer = &walk->log->layers[row->layer],
        .path = row->name ? row->name : "",
        .mount = row->mount ? row->mount->path : "",
        .filesystem = row->mount ? row->mount->type : "",
        .rank = row->rank,
        .id = row->id,
        .values = values,
        .is_missing = missing,
    };

    walk->has_ended = walk->visitor(&shown, walk->argument) != 0;
    return !walk->has_ended;
}

static bool note_trailer(void *context, const struct stats_entry *process, int64_t rank)
{
    (void)process, (void)rank;
    ((struct walk *)context)->has_trailer = true;
    return true;
}

static void read_rows(struct job_reader *reader, void *context)
{
    struct walk *walk = context;

    walk->reader = reader;
    if (job_read_processes(reader, note_trailer, walk))
        job_read_rows(reader, visit_row, walk);

    /* The job reader takes a visitor that stops for one that ran out of memory. */
    if (walk->has_ended)
        log_forget_failure(&reader->log);
}

iotree_status_t iotree_log_check(iotree_log_t *log)
{
    iotree_status_t status = log_admit(log, true);

    return status == IOTREE_OK ? log_pass(log, read_rows, &(struct walk){.log = log}) : status;
}

iotree_status_t iotree_log_walk(iotree_log_t *log, iotree_row_visitor_t *visitor, void *argument)
{
    iotree_status_t status = log_admit(log, visitor);

    if (status != IOTREE_OK)
        return status;

    EACH_LAYER (id)
        if (!log->layers[id].name && !describe_layer(log, id))
            return log_out_of_memory(log);
    return log_pass(log, read_rows, &(struct walk){log, visitor, .argument = argument});
}

/* Counters by name. */

/* The place of a counter that the row has a measure of, or -1. */
static int find_measured(const iotree_row_t *row, const char *counter)
{
    for (size_t i = 0; row && counter && i < row->layer->count; i++)
        if (strcmp(row->layer->counters[i], counter) == 0)
            return row->is_missing[i] ? -1 : (int)i;
    return -1;
}

iotree_status_t iotree_row_integer(const iotree_row_t *row, const char *counter, int64_t *value)
{
    int at = find_measured(row, counter);
    bool is_there = at >= 0 && row->layer->types[at] != IOTREE_REAL;

    if (value)
        *value = is_there ? row->values[at].integer : 0;
    return value && is_there ? IOTREE_OK : IOTREE_ERR_INVALID;
}

static double as_real(iotree_value_t value, iotree_type_t type)
{
    if (type == IOTREE_REAL)
        return value.real;
    return type == IOTREE_ID ? (double)value.id : (double)value.integer;
}

iotree_status_t iotree_row_real(const iotree_row_t *row, const char *counter, double *value)
{
    int at = find_measured(row, counter);

    if (value)
        *value = at >= 0 ? as_real(row->values[at], row->layer->types[at]) : 0;
    return value && at >= 0 ? IOTREE_OK : IOTREE_ERR_INVALID;
}

/* Tables. */

static bool has_failed(const struct table_parts *parts)
{
    return parts->ranks.failed || parts->values.failed || parts->is_missing.failed ||
           parts->texts.failed;
}

static int gather_row(const iotree_row_t *row, void *argument)
{
    iotree_log_t *log = argument;
    struct table_parts *parts = &log->table_parts[row->layer - log->layers];

    buffer_add(&parts->ranks, &row->rank, sizeof row->rank);
    buffer_add(&parts->values, row->values, row->layer->count * sizeof *row->values);
    buffer_add(&parts->is_missing, row->is_missing, row->layer->count);
    strings_add(&parts->texts, row->path);
    strings_add(&parts->texts, row->mount);
    strings_add(&parts->texts, row->filesystem);
    return has_failed(parts);
}

static iotree_status_t gather_tables(iotree_log_t *log)
{
    iotree_status_t status = iotree_log_walk(log, gather_row, log);

    EACH_LAYER (id) {
        const struct table_parts *parts = &log->table_parts[id];

        if (has_failed(parts))
            status = log_out_of_memory(log);
        log->tables[log->table_count++] = (iotree_table_t){
            .layer = &log->layers[id],
            .count = BUFFER_COUNT(int64_t, &parts->ranks),
            .ranks = (const void *)parts->ranks.bytes,
            .values = (const void *)parts->values.bytes,
            .is_missing = (const void *)parts->is_missing.bytes,
            .texts = parts->texts.bytes,
            .texts_size = parts->texts.size,
        };
    }

    if (status != IOTREE_OK)
        log_forget_tables(log);
    return status;
}

void log_forget_tables(iotree_log_t *log)
{
    EACH_LAYER (id) {
        buffer_free(&log->table_parts[id].ranks);
        buffer_free(&log->table_parts[id].values);
        buffer_free(&log->table_parts[id].is_missing);
        buffer_free(&log->table_parts[id].texts);
    }
    log->table_count = 0;
}

iotree_status_t iotree_log_tables(iotree_log_t *log, const iotree_table_t **tables, size_t *count)
{
    iotree_status_t status = log_admit(log, tables && count);

    if (status == IOTREE_OK && log->table_count == 0)
        status = gather_tables(log);

    if (tables)
        *tables = status == IOTREE_OK ? log->tables : NULL;
    if (count)
        *count = status == IOTREE_OK ? log->table_count : 0;
    return status;
}
