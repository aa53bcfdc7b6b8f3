/* A dump as one line of JSON. docs/formats.md has its keys. */
#ifndef IOTREE_TRANSPORT_JSON_H
#define IOTREE_TRANSPORT_JSON_H

#include "transport/decode.h"

/* How units and merge rules are spelt, by their numbers. */
extern const char *const json_unit_names[STATS_UNITS];
extern const char *const json_merge_names[STATS_MERGES];

/* Of the tree's top `levels`, or all if that is 0. It calls neither malloc nor stdio. The caller
 * checks `out->failed`. */
void json_encode(const struct stats_tree *tree, unsigned levels, struct buffer *out);

/* As dump_decode. A fault that is not one of syntax shows at the end of the dump. */
ucs_status_t json_decode(struct cursor *in, struct stats_tree *tree, const char **cause);

#endif
