#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/rows.h"

static bool has_columns(const struct log_reader *log, unsigned id)
{
    return log_can_decode_module(log, id) && modules[id].cls;
}

static void print_heading(struct buffer *text, const struct log_reader *log)
{
    buffer_add_text(text, "module,rank,record_id,file_name,mount_point,fs_type");

    for (unsigned id = 0; id < MODULE_IDS; id++)
        for (uint32_t i = 0; has_columns(log, id) && i < module_columns(&modules[id]); i++)
            output_format(text, ",%s", modules[id].cls->counters[i].name);
    buffer_add_char(text, '\n');
}

/* The empty cells of the modules with ids from `first` up to `end`. */
static size_t cells_between(const struct log_reader *log, unsigned first, unsigned end)
{
    size_t cells = 0;

    for (unsigned id = first; id < end; id++)
        cells += has_columns(log, id) ? module_columns(&modules[id]) : 0;
    return cells;
}

static void print_cell(struct buffer *text, const char *content)
{
    buffer_add_char(text, ',');
    escape_csv(text, content);
}

static void print_record(struct parsing *parsing, const struct record *record, size_t cells_before,
                         size_t cells_after)
{
    struct buffer *text = &parsing->text;
    struct record_place place;

    buffer_add_text(text, record->module->name);
    buffer_add_char(text, ',');
    buffer_add_signed(text, record->rank);
    buffer_add_char(text, ',');
    buffer_add_unsigned(text, record->id);

    parse_find_place(parsing, record, &place);
    print_cell(text, place.name);
    print_cell(text, place.mount);
    print_cell(text, place.type);

    output_repeat(text, ',', cells_before);
    for (uint32_t i = 0; i < module_columns(record->module); i++) {
        buffer_add_char(text, ',');
        parse_print_value(text, record, i);
    }
    output_repeat(text, ',', cells_after);
    buffer_add_char(text, '\n');
}

void parse_print_csv(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    struct record record;

    print_heading(&parsing->text, log);

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (!has_columns(log, id))
            continue;

        size_t before = cells_between(log, 0, id);
        size_t after = cells_between(log, id + 1, MODULE_IDS);

        log_start_module(log, id);
        while (output_drain(&parsing->text, stdout) && log_next_record(log, &record))
            print_record(parsing, &record, before, after);
    }
}
