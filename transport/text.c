/* The encodings that are text: JSON, and the layouts of UCX's statistics. They share the writing of
 * rows, for which names are escaped once for each class. */
#include "base/clock.h"
#include "base/digits.h"
#include "base/escape.h"
#include "stats/class_notes.h"
#include "transport/encode.h"

#include <math.h>
#include <stdlib.h>

/* Short pieces are copied in whole blocks, which is far quicker than by their exact length. */
enum { BLOCK = 16 };

enum { VALUE_ROOM = 32, TEXT_REAL_DIGITS = 7, EXACT_REAL_DIGITS = 17 };

enum row_style {
    ROW_LINES,   /* a newline and the indentation, then `name: value` */
    ROW_SUMMARY, /* `name:value`, between spaces */
    ROW_JSON,    /* `"name":value`, between commas, with times as whole nanoseconds */
};

/* A lack of memory makes `out` fail. */
struct writer {
    enum row_style style;
    const struct dump_form *form;
    struct buffer *out;
    struct class_notes classes;
    struct buffer labels;
};

/* What is worked out once for each class. */
struct class_labels {
    struct class_note note;
    bool is_repeat;  /* JSON lists an equal class already */
    size_t variant;  /* how many other classes of its name JSON lists before it */
    size_t starts[]; /* in `labels`: of the class's name, of each counter's, and of their end */
};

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

static void add_escaped(struct writer *writer, const char *name)
{
    (writer->style == ROW_JSON ? escape_json : escape_line)(&writer->labels, name);
}

/* `counters` are the class's, under the names to write. */
static OUT_OF_LINE struct class_labels *make_labels(struct writer *writer,
                                                    const struct stats_class *cls,
                                                    const struct stats_counter *counters)
{
    struct buffer *text = &writer->labels;
    struct class_labels *labels =
        class_notes_add(&writer->classes, cls, sizeof *labels + (cls->count + 2) * sizeof(size_t));

    if (labels) {
        labels->starts[0] = text->size;
        add_escaped(writer, cls->name);

        for (uint32_t i = 0; i < cls->count; i++) {
            labels->starts[i + 1] = text->size;
            if (i > 0 && writer->style != ROW_LINES)
                buffer_add_char(text, writer->style == ROW_JSON ? ',' : ' ');
            add_escaped(writer, counters[i].name);
            buffer_add_text(text, writer->style == ROW_LINES ? ": " : ":");
        }
        labels->starts[cls->count + 1] = text->size;
    }

    writer->out->failed |= !labels || !buffer_reserve(text, BLOCK) || text->failed;
    return labels;
}

/* NULL once memory has run out. */
static const struct class_labels *labels_of(struct writer *writer, const struct stats_class *cls)
{
    const struct class_labels *labels = class_notes_find(&writer->classes, cls);

    if (!labels)
        labels = make_labels(writer, cls, cls->counters);
    return writer->out->failed ? NULL : labels;
}

HOT_INLINE char *put_label(char *next, const char *text, const size_t *starts)
{
    const char *label = text + starts[0];
    size_t length = starts[1] - starts[0];

    for (size_t at = 0; at < length; at += BLOCK)
        memcpy(next + at, label + at, BLOCK);
    return next + length;
}

HOT_INLINE char *put_indentation(char *next, size_t depth)
{
    size_t at = 0;

    do
        memcpy(next + at, "                ", BLOCK);
    while ((at += BLOCK) < 2 * depth);
    return next + 2 * depth;
}

/* As 1.25e3, with up to `digits` digits. */
static char *put_magnitude(char *next, long double magnitude, unsigned digits)
{
    uint64_t scale = 1;
    int exponent = 0;

    for (; magnitude >= 10; exponent++)
        magnitude /= 10;
    for (; magnitude > 0 && magnitude < 1; exponent--)
        magnitude *= 10;
    for (unsigned i = 1; i < digits; i++)
        scale *= 10;

    uint64_t rounded = ((uint64_t)(magnitude * scale * 2) + 1) / 2;

    for (; digits > 2 && rounded % 10 == 0; digits--) {
        rounded /= 10;
        scale /= 10;
    }
    next = put_decimal(next, rounded / scale);
    *next++ = '.';
    next = put_digits(next, rounded % scale, digits - 1);
    if (exponent == 0)
        return next;
    return put_decimal(stpcpy(next, exponent < 0 ? "e-" : "e"), (uint64_t)abs(exponent));
}

static OUT_OF_LINE char *put_real(char *next, uint64_t bits, bool json)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    if (bits == 0)
        return stpcpy(next, "0.0");
    if (!isfinite(real))
        return stpcpy(next, json ? "null" : "nan");
    if (real < 0)
        *next++ = '-';
    return put_magnitude(next, fabs(real), json ? EXACT_REAL_DIGITS : TEXT_REAL_DIGITS);
}

HOT_INLINE char *put_value(char *next, const struct stats_counter *counter, uint64_t stored,
                           bool json)
{
    uint64_t value = stats_shown(counter, stored);
    const uint8_t unit = counter->unit;

    if (json && counter->merge == STATS_MIN && stored == 0)
        return stpcpy(next, "null");
    if (unit == STATS_REAL)
        return put_real(next, value, json);

    if (!json && (unit == STATS_DURATION || unit == STATS_TIME)) {
        next = put_decimal(next, value / NS_PER_SECOND);
        *next++ = '.';
        return put_digits(next, value % NS_PER_SECOND, 9);
    }
    if (unit == STATS_NUMBER && (int64_t)value < 0) {
        *next++ = '-';
        value = -value;
    }
    return put_decimal(next, value);
}

void text_add_value(struct buffer *out, const struct stats_counter *counter, uint64_t stored)
{
    char *next = buffer_reserve(out, VALUE_ROOM);

    if (next)
        out->size = (size_t)(put_value(next, counter, stored, false) - out->bytes);
}

/* The class's name, escaped for the style, after `depth` levels of indentation. */
static void add_class_name(struct writer *writer, const struct stats_class *cls, unsigned depth)
{
    const struct class_labels *labels = labels_of(writer, cls);
    struct buffer *out = writer->out;

    if (!labels)
        return;

    char *next = buffer_reserve(out, 2 * depth + labels->starts[1] - labels->starts[0] + BLOCK);

    if (next) {
        next = put_label(put_indentation(next, depth), writer->labels.bytes, labels->starts);
        out->size = (size_t)(next - out->bytes);
    }
}

/* `depth` levels of indentation matter to ROW_LINES only. */
static void add_counters(struct writer *writer, const struct stats_entry *entry, unsigned depth)
{
    const struct class_labels *labels = labels_of(writer, entry->cls);
    const struct stats_counter *counters = entry->cls->counters;
    const size_t count = entry->cls->count;
    const enum row_style style = writer->style;
    const char *text = writer->labels.bytes;
    struct buffer *out = writer->out;

    if (!labels)
        return;

    char *next = buffer_reserve(out, labels->starts[count + 1] - labels->starts[1] +
                                         count * (1 + 2 * depth + VALUE_ROOM));
    if (!next)
        return;

    const bool skips_zeros = (entry->cls->flags & STATS_HISTOGRAM) && style != ROW_JSON;

    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(skips_zeros) && !entry->values[i] && i > 0)
            continue;
        if (style == ROW_LINES) {
            *next++ = '\n';
            next = put_indentation(next, depth);
        }
        next = put_label(next, text, &labels->starts[i + 1]);
        next = put_value(next, &counters[i], entry->values[i], style == ROW_JSON);
    }
    out->size = (size_t)(next - out->bytes);
}

static void free_writer(struct writer *writer)
{
    arena_free(&writer->classes.memory);
    buffer_free(&writer->labels);
}

static bool has_counters_below(const struct stats_entry *top)
{
    STATS_EACH_BELOW (entry, top)
        if (entry->cls->count > 0)
            return true;
    return false;
}

static void add_title(struct writer *writer, const struct stats_entry *entry, unsigned depth,
                      bool with_name)
{
    struct buffer *out = writer->out;

    add_class_name(writer, entry->cls, depth);
    if (entry->members > 1) {
        buffer_add_char(out, '*');
    } else if (with_name && *entry->name) {
        if (entry->cls->flags & STATS_NAMED_BY_TEXT)
            buffer_add_char(out, ' ');
        escape_line(out, entry->name);
    }
    buffer_add_char(out, ':');
}

/* A branch that turns out to have no counter is taken back, and gives false. */
static bool add_branch(struct writer *writer, const struct stats_entry *entry, unsigned depth)
{
    struct buffer *out = writer->out;
    size_t start = out->size;
    bool stays = entry->cls->count > 0 || writer->form->as_parser;

    add_title(writer, entry, depth, true);
    add_counters(writer, entry, depth + 1);
    buffer_add_char(out, '\n');

    if (depth + 1 == writer->form->levels)
        stays = stays || has_counters_below(entry);
    else
        STATS_EACH_CHILD (child, entry)
            stays |= add_branch(writer, child, depth + 1);

    if (!stays)
        out->size = start;
    return stays;
}

static void add_braces(struct writer *writer, const struct stats_entry *entry)
{
    buffer_add_char(writer->out, '{');
    add_counters(writer, entry, 0);
    buffer_add_text(writer->out, "} ");
}

static bool add_summary(struct writer *writer, const struct stats_entry *root)
{
    if (root->cls->count == 0 && !has_counters_below(root))
        return false;

    add_title(writer, root, 0, true);
    if (root->cls->count > 0)
        add_braces(writer, root);

    STATS_EACH_CHILD (group, root) {
        if (group->cls->count > 0 && writer->form->levels != 1) {
            add_title(writer, group, 0, false);
            add_braces(writer, group);
        }
    }
    return true;
}

void text_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    bool is_summary = form->grouping == GROUPING_SUMMARY;
    struct writer writer = {
        .style = is_summary ? ROW_SUMMARY : ROW_LINES, .form = form, .out = out};
    bool written =
        is_summary ? add_summary(&writer, tree->root) : add_branch(&writer, tree->root, 0);

    if (written && !form->as_parser)
        buffer_add_char(out, '\n');
    free_writer(&writer);
}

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

/* A row is an object, whose keys must differ, but a class of another program may repeat a name.
 * Gives the counters with "~INDEX" after each repeat, or NULL without memory. `keys` is an empty
 * tree, which serves as a set of names and owns the result. */
static const struct stats_counter *with_distinct_names(struct stats_tree *keys,
                                                       const struct stats_class *cls)
{
    struct stats_entry *taken = stats_tree_root(keys, "");
    struct stats_counter *counters = stats_tree_allocate(keys, cls->count * sizeof *counters);
    struct buffer name = {0};

    for (uint32_t i = 0; i < cls->count && !keys->failed; i++) {
        name.size = 0;
        buffer_add_text(&name, cls->counters[i].name);
        while (stats_tree_find(keys, taken, &stats_root_class, buffer_text(&name)) && !name.failed)
            add_number(&name, "~", i);
        keys->failed |= name.failed;

        const struct stats_entry *key =
            stats_tree_add(keys, taken, &stats_root_class, buffer_text(&name));

        counters[i] = cls->counters[i];
        counters[i].name = key ? key->name : "";
    }
    buffer_free(&name);
    return keys->failed ? NULL : counters;
}

static void add_class(struct buffer *out, const struct stats_class *cls,
                      const struct stats_counter *counters)
{
    add_string(out, "{\"name\":", cls->name);
    add_number(out, ",\"flags\":", cls->flags);
    buffer_add_text(out, ",\"counters\":[");

    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &counters[i];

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

/* A class is listed when its labels are made, unless an equal one was. */
static void list_new_class(struct writer *writer, const struct stats_class *cls,
                           const struct stats_counter *counters)
{
    struct class_labels *listed = make_labels(writer, cls, counters);

    if (!listed)
        return;

    for (struct class_note *note = writer->classes.first; note->cls != cls; note = note->next) {
        if (((struct class_labels *)note)->is_repeat || strcmp(note->cls->name, cls->name) != 0)
            continue;

        listed->is_repeat = stats_class_equal(note->cls, cls);
        if (listed->is_repeat)
            return;
        listed->variant++;
    }

    if (listed->note.number > 0)
        buffer_add_char(writer->out, ',');
    add_class(writer->out, cls, counters);
}

static void list_class(struct writer *writer, const struct stats_class *cls)
{
    if (class_notes_find(&writer->classes, cls))
        return;

    struct stats_tree keys = {0};
    const struct stats_counter *counters = with_distinct_names(&keys, cls);

    if (counters)
        list_new_class(writer, cls, counters);
    else
        writer->out->failed = true;
    stats_tree_free(&keys);
}

static void add_node(struct writer *writer, const struct stats_entry *entry, unsigned level)
{
    const struct class_labels *listed = labels_of(writer, entry->cls);
    struct buffer *out = writer->out;

    buffer_add_text(out, "{\"class\":");
    add_class_name(writer, entry->cls, 0);
    if (listed && listed->variant > 0)
        add_number(out, ",\"variant\":", listed->variant);
    add_string(out, ",\"name\":", entry->name);
    if (entry->members > 0)
        add_number(out, ",\"members\":", entry->members);
    buffer_add_text(out, entry->freed ? ",\"freed\":true" : ",\"freed\":false");

    buffer_add_text(out, ",\"counters\":{");
    add_counters(writer, entry, 0);
    buffer_add_text(out, "},\"children\":[");

    if (level != writer->form->levels) {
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
    struct writer writer = {
        .style = ROW_JSON, .form = &(struct dump_form){.levels = levels}, .out = out};

    add_number(out, "{\"time\":", tree->unix_ns);
    buffer_add_text(out, ",\"classes\":[");
    list_class(&writer, tree->root->cls);
    STATS_EACH_BELOW (entry, tree->root)
        list_class(&writer, entry->cls);

    buffer_add_text(out, "],\"root\":");
    add_node(&writer, tree->root, 1);
    buffer_add_text(out, "}\n");

    free_writer(&writer);
}
