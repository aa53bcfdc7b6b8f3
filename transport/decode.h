/* The bytes of a dump as a tree again, for every encoding but text. */
#ifndef IOTREE_TRANSPORT_DECODE_H
#define IOTREE_TRANSPORT_DECODE_H

#include "base/cursor.h"
#include "transport/encode.h"

/* Tells from its first bytes, however few, which encoding a dump has. False if none. */
bool dump_recognize(struct cursor in, enum encoding *encoding);

/* Reads one dump into an empty tree, which the caller frees whatever the result. A failure comes
 * with its `cause` in words, and leaves the cursor where it showed. UCS_ERR_MESSAGE_TRUNCATED means
 * that more bytes might complete the dump. */
ucs_status_t dump_decode(struct cursor *in, struct stats_tree *tree, const char **cause);

/* The same for one encoding. In JSON, a fault that is not one of syntax shows at the dump's end.
 * UCX's may have either byte order, and its counters become sums of foreign classes. */
ucs_status_t json_decode(struct cursor *in, struct stats_tree *tree, const char **cause);
ucs_status_t binary_decode(struct cursor *in, struct stats_tree *tree, const char **cause);
ucs_status_t ucx_decode(struct cursor *in, struct stats_tree *tree, const char **cause);

/* For a receiver that puts a dump into a larger tree. The root is one of the levels. */
bool dump_is_deeper_than(const struct stats_entry *root, unsigned levels);

#endif
