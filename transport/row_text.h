/* A row as its counters' names and values, for the text and JSON encodings. Names are escaped once
 * for each class. It never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_ROW_TEXT_H
#define IOTREE_TRANSPORT_ROW_TEXT_H

#include "base/buffer.h"
#include "stats/class_notes.h"
#include "stats/tree.h"

enum row_style {
    ROW_LINES,   /* a newline and the indentation, then `name: value` */
    ROW_SUMMARY, /* `name:value`, between spaces */
    ROW_JSON,    /* `"name":value`, between commas, with times as whole nanoseconds */
};

/* All zeros but for `style` and `out` is a new writer. A lack of memory makes `out` fail. */
struct row_writer {
    enum row_style style;
    struct buffer *out;
    struct class_notes classes;
    struct buffer labels;
};

/* The class's name, escaped for the style, after `depth` levels of indentation. */
void row_add_class_name(struct row_writer *writer, const struct stats_class *cls, unsigned depth);

/* `depth` levels of indentation matter to ROW_LINES only. */
void row_add_counters(struct row_writer *writer, const struct stats_entry *entry, unsigned depth);

void row_writer_free(struct row_writer *writer);

#endif
