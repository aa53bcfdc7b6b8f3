/* A tree as indented text, laid out as UCX's statistics are. */
#ifndef IOTREE_TRANSPORT_TEXT_H
#define IOTREE_TRANSPORT_TEXT_H

#include "bytes/buffer.h"
#include "stats/tree.h"

void text_encode(const struct stats_tree *tree, struct buffer *out);

#endif
