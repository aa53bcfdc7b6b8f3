#include "transport/json.h"

#include "base/escape.h"
#include "transport/row_text.h"

const char *const json_unit_names[STATS_UNITS] = {
    [STATS_COUNT] = "count", [STATS_BYTES] = "bytes",   [STATS_DURATION] = "duration",
    [STATS_TIME] = "time",   [STATS_NUMBER] = "number", [STATS_ID] = "id",
    [STATS_REAL] = "real",
};

const char *const json_merge_names[STATS_MERGES] = {
    [STATS_SUM] = "sum",         [STATS_MAX] = "max",         [STATS_MIN_NONZERO] = "min_nonzero",
    [STATS_ARG_MAX] = "arg_max", [STATS_ARG_MIN] = "arg_min", [STATS_TOP4] = "top4",
    [STATS_FOLLOWS] = "follows", [STATS_MIN] = "min",         [STATS_TOP4_TUPLES] = "top4_tuples",
};

struct listed_class {
    struct class_note note;
    bool is_repeat; /* an equal class is listed already */
    size_t variant; /* how many other classes of its name are listed before it */
};

struct json_writer {
    struct row_writer rows;
    struct class_notes classes;
    unsigned levels;
};

static void add_number(struct buffer *out, const char *before, uint64_t number)
{
    buffer_add_text(out, before);
    buffer_add_unsigned(out, number);
}

static void add_string(struct buffer *out, const char *before, const char *text)
{
    buffer_add_text(out, before);
    escape_json(out, text);
}

static void add_class(struct buffer *out, const struct stats_class *cls)
{
    add_string(out, "{\"name\":", cls->name);
    add_number(out, ",\"flags\":", cls->flags);
    buffer_add_text(out, ",\"counters\":[");

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        add_string(out, i > 0 ? ",{\"name\":" : "{\"name\":", counter->name);
        add_string(out, ",\"unit\":", json_unit_names[counter->unit]);
        add_string(out, ",\"merge\":", json_merge_names[counter->merge]);
        if (counter->link || counter->span) {
            add_number(out, ",\"link\":", counter->link);
            add_number(out, ",\"span\":", counter->span);
        }
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "]}");
}

static void list_class(struct json_writer *writer, const struct stats_class *cls)
{
    struct buffer *out = writer->rows.out;

    if (class_notes_find(&writer->classes, cls))
        return;

    struct listed_class *listed = class_notes_add(&writer->classes, cls, sizeof *listed);
    if (!listed) {
        out->failed = true;
        return;
    }

    for (struct class_note *note = writer->classes.first; note->cls != cls; note = note->next) {
        if (((struct listed_class *)note)->is_repeat || strcmp(note->cls->name, cls->name) != 0)
            continue;

        listed->is_repeat = stats_class_equal(note->cls, cls);
        if (listed->is_repeat)
            return;
        listed->variant++;
    }

    if (listed->note.number > 0)
        buffer_add_char(out, ',');
    add_class(out, cls);
}

static void add_node(struct json_writer *writer, const struct stats_entry *entry, unsigned level)
{
    const struct listed_class *listed = class_notes_find(&writer->classes, entry->cls);
    struct buffer *out = writer->rows.out;

    buffer_add_text(out, "{\"class\":");
    row_add_class_name(&writer->rows, entry->cls, 0);
    if (listed && listed->variant > 0)
        add_number(out, ",\"variant\":", listed->variant);
    add_string(out, ",\"name\":", entry->name);
    if (entry->members > 0)
        add_number(out, ",\"members\":", entry->members);
    buffer_add_text(out, entry->freed ? ",\"freed\":true" : ",\"freed\":false");

    buffer_add_text(out, ",\"counters\":{");
    row_add_counters(&writer->rows, entry, 0);
    buffer_add_text(out, "},\"children\":[");

    if (level != writer->levels) {
        STATS_EACH_CHILD (child, entry) {
            add_node(writer, child, level + 1);
            if (child->next)
                buffer_add_char(out, ',');
        }
    }
    buffer_add_text(out, "]}");
}

void json_encode(const struct stats_tree *tree, unsigned levels, struct buffer *out)
{
    struct json_writer writer = {.rows = {.style = ROW_JSON, .out = out}, .levels = levels};

    add_number(out, "{\"time\":", tree->unix_ns);
    buffer_add_text(out, ",\"classes\":[");
    list_class(&writer, tree->root->cls);
    STATS_EACH_BELOW (entry, tree->root)
        list_class(&writer, entry->cls);

    buffer_add_text(out, "],\"root\":");
    add_node(&writer, tree->root, 1);
    buffer_add_text(out, "}\n");

    row_writer_free(&writer.rows);
    arena_free(&writer.classes.memory);
}
