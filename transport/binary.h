/* Our binary dump: a frame that stands alone, in a file or a datagram, around an encoded tree.
 * docs/formats.md has the layout. It never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_BINARY_H
#define IOTREE_TRANSPORT_BINARY_H

#include "transport/decode.h"

#define BINARY_MAGIC "\x89IOTREE\n"

enum { BINARY_MAGIC_SIZE = sizeof BINARY_MAGIC - 1, BINARY_HEADER_SIZE = 28, BINARY_VERSION = 1 };

/* The caller checks `out->failed`. */
void binary_encode(const struct stats_tree *tree, struct buffer *out);

/* As dump_decode. */
ucs_status_t binary_decode(struct cursor *in, struct stats_tree *tree, const char **cause);

#endif
