/* The binary format of UCX's statistics, version 1. It never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_UCX_H
#define IOTREE_TRANSPORT_UCX_H

#include "transport/decode.h"

enum { UCX_VERSION = 1, UCX_END_OF_CHILDREN = 0xff };

/* What UCX's own reader accepts. */
enum { UCX_LONGEST_NODE_NAME = 38, UCX_MOST_CLASSES = 254 };

/* A value takes two bits, which say how many bytes of it follow. */
enum ucx_width { UCX_ZERO, UCX_16_BITS, UCX_32_BITS, UCX_64_BITS, UCX_WIDTHS_IN_BYTE = 4 };

/* Long names are shortened, and a `left_out` node counts the classes and nodes that don't fit.
 * The caller checks `out->failed`. */
void ucx_encode(const struct stats_tree *tree, struct buffer *out);

/* As dump_decode, in either byte order. Every counter becomes a sum of a foreign class. */
ucs_status_t ucx_decode(struct cursor *in, struct stats_tree *tree, const char **cause);

#endif
