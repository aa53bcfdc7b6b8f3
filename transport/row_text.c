#include "transport/row_text.h"

#include "bytes/escape.h"
#include "os/clock.h"

#include <math.h>

/* Short pieces are copied in whole blocks, which is far quicker than by their exact length. */
enum { BLOCK = 16 };

enum { TEXT_REAL_DIGITS = 7, EXACT_REAL_DIGITS = 17 };

/* Where in the writer's labels the class's name starts, then each counter's, then where they end.
 */
struct class_labels {
    struct class_note note;
    size_t starts[];
};

static void add_escaped(struct row_writer *writer, const char *name)
{
    (writer->style == ROW_JSON ? escape_json : escape_line)(&writer->labels, name);
}

static OUT_OF_LINE const struct class_labels *make_labels(struct row_writer *writer,
                                                          const struct stats_class *cls)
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
            add_escaped(writer, cls->counters[i].name);
            buffer_add_text(text, writer->style == ROW_LINES ? ": " : ":");
        }
        labels->starts[cls->count + 1] = text->size;
    }

    writer->out->failed |= !labels || !buffer_reserve(text, BLOCK) || text->failed;
    return labels;
}

/* NULL once memory has run out. */
static const struct class_labels *labels_of(struct row_writer *writer,
                                            const struct stats_class *cls)
{
    const struct class_labels *labels = class_notes_find(&writer->classes, cls);

    if (!labels)
        labels = make_labels(writer, cls);
    return writer->out->failed ? NULL : labels;
}

HOT_INLINE void add_label(struct row_writer *writer, const struct class_labels *labels,
                          uint32_t number)
{
    const char *label = writer->labels.bytes + labels->starts[number];
    size_t length = labels->starts[number + 1] - labels->starts[number];
    char *end = buffer_reserve(writer->out, length + BLOCK);

    if (!end)
        return;

    for (size_t at = 0; at < length; at += BLOCK)
        memcpy(end + at, label + at, BLOCK);
    writer->out->size += length;
}

HOT_INLINE void add_indentation(struct buffer *out, unsigned depth)
{
    size_t length = 2 * (size_t)depth;
    char *end = buffer_reserve(out, length + BLOCK);

    if (!end)
        return;

    for (size_t at = 0; at < length; at += BLOCK)
        memset(end + at, ' ', BLOCK);
    out->size += length;
}

void row_add_indentation(struct buffer *out, unsigned depth)
{
    add_indentation(out, depth);
}

/* As 1.25e3, with up to `digits` digits. */
static void add_magnitude(struct buffer *out, long double magnitude, unsigned digits)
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
    buffer_add_unsigned(out, rounded / scale);
    buffer_add_char(out, '.');
    buffer_add_padded(out, rounded % scale, digits - 1);
    if (exponent) {
        buffer_add_char(out, 'e');
        buffer_add_signed(out, exponent);
    }
}

static OUT_OF_LINE void add_real(struct buffer *out, uint64_t bits, bool json)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    if (bits == 0) {
        buffer_add_text(out, "0.0");
    } else if (!isfinite(real)) {
        buffer_add_text(out, json ? "null" : "nan");
    } else {
        buffer_add_text(out, real < 0 ? "-" : "");
        add_magnitude(out, real < 0 ? -real : real, json ? EXACT_REAL_DIGITS : TEXT_REAL_DIGITS);
    }
}

HOT_INLINE void add_value(struct buffer *out, const struct stats_counter *counter, uint64_t stored,
                          bool json)
{
    uint64_t value = stats_shown(counter, stored);

    if (json && counter->merge == STATS_MIN && stored == 0) {
        buffer_add_text(out, "null");
    } else if (!json && (counter->unit == STATS_DURATION || counter->unit == STATS_TIME)) {
        buffer_add_unsigned(out, value / NS_PER_SECOND);
        buffer_add_char(out, '.');
        buffer_add_padded(out, value % NS_PER_SECOND, 9);
    } else if (counter->unit == STATS_REAL) {
        add_real(out, value, json);
    } else if (value < 10) {
        buffer_add_char(out, (char)('0' + value));
    } else if (counter->unit == STATS_NUMBER) {
        buffer_add_signed(out, (int64_t)value);
    } else {
        buffer_add_unsigned(out, value);
    }
}

void row_add_class_name(struct row_writer *writer, const struct stats_class *cls)
{
    const struct class_labels *labels = labels_of(writer, cls);

    if (labels)
        add_label(writer, labels, 0);
}

void row_add_counters(struct row_writer *writer, const struct stats_entry *entry, unsigned depth)
{
    const struct stats_class *cls = entry->cls;
    const struct class_labels *labels = labels_of(writer, cls);
    const enum row_style style = writer->style;
    struct buffer *out = writer->out;

    for (uint32_t i = 0; labels && i < cls->count; i++) {
        if (style == ROW_LINES) {
            buffer_add_char(out, '\n');
            add_indentation(out, depth);
        }
        add_label(writer, labels, i + 1);
        add_value(out, &cls->counters[i], entry->values[i], style == ROW_JSON);
    }
}

void row_writer_free(struct row_writer *writer)
{
    arena_free(&writer->classes.memory);
    buffer_free(&writer->labels);
}
