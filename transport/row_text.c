#include "transport/row_text.h"

#include "base/clock.h"
#include "base/digits.h"
#include "base/escape.h"

#include <math.h>
#include <stdlib.h>

/* Short pieces are copied in whole blocks, which is far quicker than by their exact length. */
enum { BLOCK = 16 };

enum { VALUE_ROOM = 32, TEXT_REAL_DIGITS = 7, EXACT_REAL_DIGITS = 17 };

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

void row_add_class_name(struct row_writer *writer, const struct stats_class *cls, unsigned depth)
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

void row_add_counters(struct row_writer *writer, const struct stats_entry *entry, unsigned depth)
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

void row_writer_free(struct row_writer *writer)
{
    arena_free(&writer->classes.memory);
    buffer_free(&writer->labels);
}
