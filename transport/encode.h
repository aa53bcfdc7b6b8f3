/* A snapshot as the bytes of one dump, in any encoding. It never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_ENCODE_H
#define IOTREE_TRANSPORT_ENCODE_H

#include "base/buffer.h"
#include "config/dumps.h"
#include "stats/tree.h"

struct dump_form {
    enum encoding encoding;
    enum grouping grouping;  /* for text and JSON; the binary encodings hold every node */
    struct text_list filter; /* without patterns, every counter */
    unsigned levels;         /* of text and JSON, the root's included; 0 is all */
    bool as_parser;          /* text keeps nodes without counters, and has no blank line */
};

/* Appends one dump; false when memory runs out. */
bool dump_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out);

#endif
