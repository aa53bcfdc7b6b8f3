/* A tree as compact, self-describing bytes: the body of a binary dump and of a log's trailer.
 * docs/formats.md has the layout. */
#ifndef IOTREE_STATS_CODEC_H
#define IOTREE_STATS_CODEC_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "stats/tree.h"

/* Appends a tree that has a root. The caller checks `out->failed`. */
void stats_encode(const struct stats_tree *tree, struct buffer *out);

/* Reads one tree into an empty one, which the caller frees whatever the result:
 * UCS_ERR_MESSAGE_TRUNCATED, UCS_ERR_INVALID_PARAM (corrupt), UCS_ERR_EXCEEDS_LIMIT or
 * UCS_ERR_NO_MEMORY. */
ucs_status_t stats_decode(struct cursor *in, struct stats_tree *tree);

/* A class alone. The decoded one belongs to `memory`, and is valid. */
void stats_encode_class(const struct stats_class *cls, struct buffer *out);
ucs_status_t stats_decode_class(struct cursor *in, struct arena *memory, struct stats_class **cls);

#endif
