/* The table of --csv: a row for each record, with Darshan's counters, the trailer's, and the
 * process that counted them. */
#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "joblog/darshan/record.h"
#include "joblog/read/job_reader.h"
#include "stats/schema/process.h"
#include "transport/encode.h"

struct csv {
    struct buffer *text;
    struct job_reader reader;
    bool has_trailer;
    struct id_table processes; /* by rank, the last two cells of its rows */
    struct arena memory;

    /* By a module's id, how many of each kind of counter the modules before it have. */
    uint32_t columns_before[MODULE_IDS + 1];
    uint32_t extras_before[MODULE_IDS + 1];
};

static void add_text_cell(struct buffer *text, const char *content)
{
    buffer_add_char(text, ',');
    escape_csv(text, content);
}

static bool note_process(void *context, const struct stats_entry *process, int64_t rank)
{
    struct csv *csv = context;
    const struct stats_entry *program = stats_entry_last_child(process, &process_class);

    csv->has_trailer = true;
    if (rank < 0 || !program)
        return true;

    union id_value *known = id_table_place(&csv->processes, (uint64_t)rank);
    struct buffer cells = {0};

    buffer_add_char(&cells, ',');
    buffer_add_unsigned(&cells, stats_entry_value(program, &process_class, PROCESS_ID));
    add_text_cell(&cells, program->name);
    if (known && !known->pointer && !cells.failed)
        known->pointer = arena_copy_text(&csv->memory, cells.bytes, cells.size);

    buffer_free(&cells);
    return known && known->pointer;
}

static void count_columns(struct csv *csv)
{
    for (unsigned id = 0; id < MODULE_IDS; id++) {
        const struct module *module = &modules[id];
        bool is_listed = module->cls && log_can_decode_module(&csv->reader.log, id);
        uint32_t columns = is_listed ? module_columns(module) : 0;
        uint32_t extras = is_listed ? module->cls->count - columns : 0;

        csv->columns_before[id + 1] = csv->columns_before[id] + columns;
        csv->extras_before[id + 1] = csv->extras_before[id] + extras;
    }
}

static void print_heading(struct csv *csv)
{
    buffer_add_text(csv->text, "module,rank,record_id,file_name,mount_point,fs_type");

    for (unsigned id = 0; id < MODULE_IDS; id++)
        for (uint32_t i = 0; i < csv->columns_before[id + 1] - csv->columns_before[id]; i++)
            BUFFER_JOIN(csv->text, ",", modules[id].cls->counters[i].name);

    for (unsigned id = 0; id < MODULE_IDS; id++)
        for (uint32_t i = 0; i < csv->extras_before[id + 1] - csv->extras_before[id]; i++)
            BUFFER_JOIN(csv->text, ",",
                        modules[id].cls->counters[module_columns(&modules[id]) + i].name);
    buffer_add_text(csv->text, ",pid,command\n");
}

static void print_columns(struct csv *csv, const struct record *record)
{
    const uint32_t *before = csv->columns_before;
    unsigned id = module_id(record->module);

    output_repeat(csv->text, ',', before[id]);
    for (uint32_t i = 0; i < module_columns(record->module); i++) {
        buffer_add_char(csv->text, ',');
        parse_print_value(csv->text, record, i);
    }
    output_repeat(csv->text, ',', before[MODULE_IDS] - before[id + 1]);
}

/* Timestamps count from the job's start, as those of the record do. */
static void print_extras(struct csv *csv, const struct job_row *row)
{
    const struct module *module = row->record->module;
    const uint32_t *before = csv->extras_before;
    uint64_t origin = csv->reader.log.origin_unix_ns;

    output_repeat(csv->text, ',', before[row->layer]);
    for (uint32_t i = module_columns(module); i < module->cls->count; i++) {
        const struct stats_counter *counter = &module->cls->counters[i];
        uint64_t value = row->values[i];

        buffer_add_char(csv->text, ',');
        if (csv->has_trailer)
            text_add_value(csv->text, counter,
                           counter->unit == STATS_TIME ? value - MIN(value, origin) : value);
    }
    output_repeat(csv->text, ',', before[MODULE_IDS] - before[row->layer + 1]);
}

static bool print_row(void *context, const struct job_row *row)
{
    struct csv *csv = context;
    const struct record *record = row->record;
    const char *process = id_table_get(&csv->processes, (uint64_t)row->rank).pointer;
    struct record_place place;

    if (!record || !output_drain(csv->text, stdout))
        return true;

    BUFFER_JOIN(csv->text, record->module->name, ",");
    buffer_add_signed(csv->text, record->rank);
    buffer_add_char(csv->text, ',');
    buffer_add_unsigned(csv->text, record->id);

    parse_find_place(&csv->reader.log, &csv->reader.mounts, record, &place);
    add_text_cell(csv->text, place.name);
    add_text_cell(csv->text, place.mount);
    add_text_cell(csv->text, place.type);

    print_columns(csv, record);
    print_extras(csv, row);
    BUFFER_JOIN(csv->text, process ? process : ",,", "\n");
    return true;
}

/* A damaged trailer costs only the cells that come from it, and is reported after the rows. */
static void read_trailer(struct csv *csv, struct log_reader *failures)
{
    struct job_reader *reader = &csv->reader;

    reader->mounts.as_darshan = true;
    if (job_read_processes(reader, note_process, csv))
        return;

    log_fail(failures, "%s", reader->log.problem);
    log_forget_failure(&reader->log);
    mounts_free(&reader->mounts);
    id_table_clear(&csv->processes);
    csv->has_trailer = false;
}

void parse_print_csv(struct parsing *parsing)
{
    struct csv csv = {.text = &parsing->text};

    if (job_reader_open(&csv.reader, parsing->path, WITHOUT_LATE_LOGS)) {
        read_trailer(&csv, &parsing->log);
        count_columns(&csv);
        print_heading(&csv);
        job_read_rows(&csv.reader, print_row, &csv);
    }
    if (log_failed(&csv.reader.log))
        log_fail(&parsing->log, "%s", csv.reader.log.problem);

    job_reader_close(&csv.reader);
    id_table_free(&csv.processes);
    arena_free(&csv.memory);
}
