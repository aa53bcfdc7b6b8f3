#include "cli/parse_rows.h"

#include "bytes/escape.h"
#include "cli/output.h"
#include "joblog/trailer.h"
#include "schema/process.h"

#include <inttypes.h>

/* The text that the rows of one record, or of one module, have in common. */
struct row_parts {
    struct buffer before; /* module, rank and id */
    struct buffer after;  /* name, mount point and type */
    size_t name_lengths[MODULE_MOST_COLUMNS];
};

static const char *unit_note(const struct stats_counter *counter)
{
    if (counter->unit == STATS_TIME)
        return " (seconds since the start; 0 is never)";
    return counter->unit == STATS_DURATION ? " (seconds)" : "";
}

static void print_meanings(struct buffer *text, const struct module *module)
{
    output_format(text, "\n# %s counters, for %s:\n", module->name, module->cls->help);

    for (uint32_t i = 0; i < module_columns(module); i++) {
        const struct stats_counter *counter = &module->cls->counters[i];

        output_format(text, "#   %s: %s%s\n", counter->name, counter->help, unit_note(counter));
    }
    buffer_add_text(text, "\n#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>"
                          "\t<mount pt>\t<fs type>\n");
}

static void set_before(struct buffer *before, const struct record *record)
{
    before->size = 0;
    buffer_add_text(before, record->module->name);
    buffer_add_char(before, '\t');
    buffer_add_signed(before, record->rank);
    buffer_add_char(before, '\t');
    buffer_add_unsigned(before, record->id);
    buffer_add_char(before, '\t');
}

static void set_after(struct buffer *after, const struct log_reader *log,
                      const struct mount_table *mounts, uint64_t id)
{
    const char *name = log_name(log, id);
    const struct job_mount *mount = name ? mount_table_find(mounts, name) : NULL;

    if (name && !mount)
        mount = job_info_mount_of(&log->job, name);

    after->size = 0;
    buffer_add_char(after, '\t');
    escape_line(after, name ? name : "(null)");
    buffer_add_char(after, '\t');
    escape_line(after, mount ? mount->path : "UNKNOWN");
    buffer_add_char(after, '\t');
    escape_line(after, mount ? mount->type : "UNKNOWN");
    buffer_add_char(after, '\n');
}

static void print_value(struct buffer *text, const struct record *record, uint32_t column)
{
    const struct module *module = record->module;
    int64_t integer = record->columns[column].integer;

    if (module_column_is_real(module, column))
        output_real(text, record->columns[column].real);
    else if (integer == 0)
        buffer_add_char(text, '0');
    else if (module->cls->counters[column].unit == STATS_ID)
        buffer_add_unsigned(text, (uint64_t)integer);
    else
        buffer_add_signed(text, integer);
}

static void print_record(struct buffer *text, const struct record *record,
                         const struct row_parts *parts)
{
    const struct module *module = record->module;

    for (uint32_t i = 0; i < module_columns(module); i++) {
        buffer_add(text, parts->before.bytes, parts->before.size);
        buffer_add(text, module->cls->counters[i].name, parts->name_lengths[i]);
        buffer_add_char(text, '\t');
        print_value(text, record, i);
        buffer_add(text, parts->after.bytes, parts->after.size);
    }
}

void parse_print_rows(struct buffer *text, struct log_reader *log, const struct mount_table *mounts,
                      const struct module *module)
{
    struct row_parts parts = {0};
    struct record record;

    for (uint32_t i = 0; i < module_columns(module); i++)
        parts.name_lengths[i] = strlen(module->cls->counters[i].name);

    print_meanings(text, module);
    log_start_module(log, module_id(module));

    while (output_drain(text, stdout) && log_next_record(log, &record)) {
        set_before(&parts.before, &record);
        set_after(&parts.after, log, mounts, record.id);
        print_record(text, &record, &parts);
    }

    text->failed |= parts.before.failed || parts.after.failed;
    buffer_free(&parts.before);
    buffer_free(&parts.after);
}

static void print_file_extras(struct buffer *text, const struct stats_entry *file, int64_t rank)
{
    const struct module *module = module_of_entry(file);
    int shared_ranks = module_find(module, "SHARED_RANKS");

    if (shared_ranks >= 0 && stats_entry_value(file, module->cls, (uint32_t)shared_ranks))
        rank = RANK_SHARED;

    for (uint32_t i = 0; i < file->cls->count; i++) {
        if (file->values[i] == 0)
            continue;

        output_format(text, "# extra:\t%" PRId64 "\t", rank);
        escape_line(text, file->cls->counters[i].name);
        output_format(text, "\t%" PRIu64 "\t", file->values[i]);
        escape_line(text, file->name);
        buffer_add_char(text, '\n');
    }
}

static void print_process_extras(struct buffer *text, const struct stats_entry *process)
{
    int64_t rank = trailer_process_rank(process);

    STATS_EACH_BELOW (entry, process) {
        if (stats_entry_is(entry->parent, &mount_class) && module_of_entry(entry))
            print_file_extras(text, entry, rank);
        output_drain(text, stdout);
    }
}

void parse_print_extras(struct buffer *text, struct log_reader *log)
{
    struct stats_tree tree = {0};

    if (!log_start_trailer(log))
        return;

    while (log_next_tree(log, &tree))
        STATS_EACH_CHILD (process, tree.root)
            print_process_extras(text, process);
}
