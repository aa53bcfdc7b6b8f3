/* The rows of darshan-parser: one for each counter of each record. */
#include "cli/parse/parts.h"

#include "base/digits.h"
#include "base/escape.h"
#include "cli/output.h"
#include "joblog/darshan/record.h"
#include "stats/schema/mdhim.h"

#include <inttypes.h>

enum { NO_INDEX = -1, LABEL_ROOM = 64 };

static const char heatmap_meanings[] =
    "\n# HEATMAP counters, for one rank's traffic through a layer over time:\n"
    "#   HEATMAP_F_BIN_WIDTH_SECONDS: the time that each bin covers\n"
    "#   HEATMAP_READ_BIN_n, HEATMAP_WRITE_BIN_n: bytes moved in bin n, from 0\n";

static const char lustre_meanings[] =
    "\n# LUSTRE counters, for a file's layout. Rows name its components COMP1, COMP2 and so on:\n"
    "#   LUSTRE_NUM_COMPONENTS: ranges of the file that have a layout of their own\n"
    "#   LUSTRE_NUM_STRIPES: storage targets of all of them\n"
    "#   LUSTRE_COMP_POOL_NAME: the pool that a component's targets come from\n"
    "#   LUSTRE_COMP_OST_ID_n: its target n, from 0\n";

static const char *unit_note(const struct stats_counter *counter)
{
    if (counter->unit == STATS_TIME)
        return " (seconds since the start; 0 is never)";
    return counter->unit == STATS_DURATION ? " (seconds)" : "";
}

static void print_meanings(struct buffer *text, const struct stats_class *cls, uint32_t count)
{
    for (const struct stats_counter *counter = cls->counters; count-- > 0; counter++)
        buffer_format(text, "#   %s: %s%s\n", counter->name, counter->help, unit_note(counter));
}

void rows_start(struct rows *rows, struct parsing *parsing, const struct module *module)
{
    struct buffer *text = &parsing->text;

    *rows = (struct rows){.parsing = parsing};
    if (module->cls) {
        for (uint32_t i = 0; i < module_columns(module); i++)
            rows->name_lengths[i] = strlen(module->cls->counters[i].name);

        buffer_format(text, "\n# %s counters, for %s:\n", module->name, module->cls->help);
        print_meanings(text, module->cls, module_columns(module));
    } else if (module_id(module) == MODULE_LUSTRE) {
        buffer_add_text(text, lustre_meanings);
        print_meanings(text, &lustre_comp_class, lustre_comp_class.count);
    } else {
        buffer_add_text(text, heatmap_meanings);
    }

    buffer_add_text(text, "\n#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>"
                          "\t<mount pt>\t<fs type>\n");
}

void rows_end(struct rows *rows)
{
    rows->parsing->text.failed |= rows->before.failed || rows->after.failed;
    buffer_free(&rows->before);
    buffer_free(&rows->after);
}

/* False when memory runs out. */
static bool set_record(struct rows *rows, const struct record *record)
{
    struct buffer *before = &rows->before;
    struct buffer *after = &rows->after;
    struct record_place place;

    before->size = after->size = 0;
    buffer_add_text(before, record->module->name);
    buffer_add_char(before, '\t');
    buffer_add_signed(before, record->rank);
    buffer_add_char(before, '\t');
    buffer_add_unsigned(before, record->id);
    buffer_add_char(before, '\t');

    parse_find_place(&rows->parsing->log, &rows->parsing->mounts, record, &place);
    buffer_add_char(after, '\t');
    escape_line(after, place.name);
    buffer_add_char(after, '\t');
    escape_line(after, place.mount);
    buffer_add_char(after, '\t');
    escape_line(after, place.type);
    buffer_add_char(after, '\n');
    return !before->failed && !after->failed;
}

/* Most rows are these. An `index` is the end of the counter's name. */
HOT_INLINE void print_integer(struct rows *rows, const char *name, size_t length, int64_t index,
                              int64_t value)
{
    struct buffer *text = &rows->parsing->text;
    char *next =
        buffer_reserve(text, rows->before.size + length + 2 * DECIMAL_ROOM + 2 + rows->after.size);

    if (!next)
        return;

    next = mempcpy(mempcpy(next, rows->before.bytes, rows->before.size), name, length);
    if (index != NO_INDEX)
        next = put_decimal(next, (uint64_t)index);

    *next++ = '\t';
    if (value < 0)
        *next++ = '-';
    next = put_decimal(next, value < 0 ? -(uint64_t)value : (uint64_t)value);
    text->size = (size_t)((char *)mempcpy(next, rows->after.bytes, rows->after.size) - text->bytes);
}

static void print_named(struct rows *rows, const char *name, int64_t value)
{
    print_integer(rows, name, strlen(name), NO_INDEX, value);
}

static void print_series(struct rows *rows, const char *stem, const int64_t *values, int64_t count)
{
    size_t length = strlen(stem);

    for (int64_t i = 0; i < count && output_drain(&rows->parsing->text, stdout); i++)
        print_integer(rows, stem, length, i, values[i]);
}

/* Gives the text that the value goes to, before end_row. */
static struct buffer *begin_row(struct rows *rows, const char *name)
{
    struct buffer *text = &rows->parsing->text;

    buffer_add(text, rows->before.bytes, rows->before.size);
    buffer_add_text(text, name);
    buffer_add_char(text, '\t');
    return text;
}

static void end_row(struct rows *rows)
{
    buffer_add(&rows->parsing->text, rows->after.bytes, rows->after.size);
}

void parse_print_value(struct buffer *text, const struct record *record, uint32_t column)
{
    const struct module *module = record->module;
    int64_t integer = record->columns[column].integer;

    if (module_column_is_real(module, column))
        output_real(text, record->columns[column].real);
    else if (module->cls->counters[column].unit == STATS_ID)
        buffer_add_unsigned(text, (uint64_t)integer);
    else
        buffer_add_signed(text, integer);
}

static void print_columns(struct rows *rows, const struct record *record)
{
    const struct module *module = record->module;

    for (uint32_t i = 0; i < module_columns(module); i++) {
        const struct stats_counter *counter = &module->cls->counters[i];
        int64_t integer = record->columns[i].integer;

        if (i < module->integers && counter->unit != STATS_ID) {
            print_integer(rows, counter->name, rows->name_lengths[i], NO_INDEX, integer);
        } else {
            parse_print_value(begin_row(rows, counter->name), record, i);
            end_row(rows);
        }
    }
}

static void print_heatmap(struct rows *rows, const struct heatmap_tail *map)
{
    output_real(begin_row(rows, "HEATMAP_F_BIN_WIDTH_SECONDS"), map->bin_seconds);
    end_row(rows);
    print_series(rows, "HEATMAP_READ_BIN_", map->bytes + map->bins, map->bins);
    print_series(rows, "HEATMAP_WRITE_BIN_", map->bytes, map->bins);
}

static const char *pattern_name(int64_t pattern)
{
    static const char *const names[] = {
        [0] = "raid0", [2] = "mdt", [4] = "raid0,overstriped", [8] = "foreign"};

    return (uint64_t)pattern < COUNT_OF(names) && names[pattern] ? names[pattern] : "N/A";
}

static void print_flags(struct buffer *text, int64_t flags)
{
    static const char *const names[] = {"stale",    "prefrd",  "prefwr",    "offline",
                                        "init",     "nosync",  "extension", "parity",
                                        "compress", "partial", "nocompr",   "neg"};
    size_t listed = 0;

    for (unsigned bit = 0; bit < COUNT_OF(names) && flags != -1; bit++)
        if ((uint64_t)flags >> bit & 1)
            buffer_format(text, "%s%s", listed++ ? "," : "", names[bit]);
    if (listed == 0)
        buffer_add_text(text, flags == -1 ? "N/A" : "0");
}

static void print_component(struct rows *rows, const struct lustre_component *component,
                            int64_t number, const int64_t *targets)
{
    char label[LABEL_ROOM];
    char *suffix = label + sprintf(label, "LUSTRE_COMP%" PRId64, number);
    char pool[LUSTRE_POOL_ROOM + 1] = "";

    for (uint32_t i = 0; i < lustre_comp_class.count; i++) {
        stpcpy(suffix, lustre_comp_class.counters[i].name + strlen(lustre_comp_class.name));

        struct buffer *text = begin_row(rows, label);

        if (i == LUSTRE_COMP_STRIPE_PATTERN)
            buffer_add_text(text, pattern_name(component->counters[i]));
        else if (i == LUSTRE_COMP_FLAGS)
            print_flags(text, component->counters[i]);
        else
            buffer_add_signed(text, component->counters[i]);
        end_row(rows);
    }

    memcpy(pool, component->pool, LUSTRE_POOL_ROOM);
    stpcpy(suffix, "_POOL_NAME");
    escape_line(begin_row(rows, label), pool[0] ? pool : "N/A");
    end_row(rows);

    stpcpy(suffix, "_OST_ID_");
    print_series(rows, label, targets, component->counters[LUSTRE_COMP_STRIPE_COUNT]);
}

static void print_layout(struct rows *rows, const struct lustre_tail *layout)
{
    const int64_t *targets = lustre_targets(layout);

    print_named(rows, "LUSTRE_NUM_COMPONENTS", layout->component_count);
    print_named(rows, "LUSTRE_NUM_STRIPES", layout->target_count);

    for (int64_t i = 0; i < layout->component_count; i++) {
        print_component(rows, &layout->components[i], i + 1, targets);
        targets += layout->components[i].counters[LUSTRE_COMP_STRIPE_COUNT];
        output_drain(&rows->parsing->text, stdout);
    }
}

void rows_print(struct rows *rows, const struct record *record)
{
    unsigned id = module_id(record->module);

    if (!set_record(rows, record))
        return;

    print_columns(rows, record);
    if (id == MODULE_HEATMAP)
        print_heatmap(rows, record->tail);
    else if (id == MODULE_LUSTRE)
        print_layout(rows, record->tail);
    else if (id == LAYER_MDHIM)
        print_series(rows, "MDHIM_SERVER_", record->tail, record->columns[MDHIM_SERVERS].integer);
}
