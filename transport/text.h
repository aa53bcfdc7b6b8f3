/* A tree as text, laid out as UCX's statistics are. It never calls malloc or stdio. */
#ifndef IOTREE_TRANSPORT_TEXT_H
#define IOTREE_TRANSPORT_TEXT_H

#include "transport/encode.h"

/* The tree is already grouped and filtered as `form` says. The caller checks `out->failed`. */
void text_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out);

#endif
