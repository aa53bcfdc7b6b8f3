/* A snapshot as the bytes of one dump, in any encoding; docs/formats.md has their layouts. A sink
 * (sink.h) takes a dump to a file, a stream or datagrams, and decode.h reads it back. What goes to
 * a collector is a digest (digest.h) of the tree. Encoding never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_ENCODE_H
#define IOTREE_TRANSPORT_ENCODE_H

#include "base/buffer.h"
#include "config/dumps.h"
#include "stats/tree.h"

#define BINARY_MAGIC "\x89IOTREE\n"

enum { BINARY_MAGIC_SIZE = sizeof BINARY_MAGIC - 1, BINARY_HEADER_SIZE = 28, BINARY_VERSION = 1 };

/* What UCX's own reader accepts. */
enum { UCX_LONGEST_NODE_NAME = 38, UCX_MOST_CLASSES = 254 };

/* How units and merge rules are spelt in JSON, by their numbers. */
extern const char *const json_unit_names[STATS_UNITS];
extern const char *const json_merge_names[STATS_MERGES];

struct dump_form {
    enum encoding encoding;
    enum grouping grouping;  /* for text and JSON; the binary encodings hold every node */
    struct text_list filter; /* without patterns, every counter */
    unsigned levels;         /* of text and JSON, the root's included; 0 is all */
    bool as_parser;          /* text keeps nodes without counters, and has no blank line */
};

/* Appends one dump; false when memory runs out. */
bool dump_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out);

/* What dump_encode chooses from. They neither group nor filter, and the caller checks
 * `out->failed`. */
void text_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out);
void json_encode(const struct stats_tree *tree, unsigned levels, struct buffer *out);
void binary_encode(const struct stats_tree *tree, struct buffer *out);

/* One value of a row, as text shows it. */
void text_add_value(struct buffer *out, const struct stats_counter *counter, uint64_t stored);

/* Long names are shortened, and a `left_out` node counts the classes and nodes that don't fit. */
void ucx_encode(const struct stats_tree *tree, struct buffer *out);

#endif
