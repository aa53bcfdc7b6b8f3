/* The rows of the live page, as JSON. They come from the model that `top` shows (cli/live/model.h),
 * which takes its samples only while somebody asks. Only the server's thread uses this. */
#ifndef IOTREE_CLI_COLLECT_RATES_H
#define IOTREE_CLI_COLLECT_RATES_H

#include "cli/collect/registry.h"

/* `key` is that of a row, or 0 for all views; page/data.d.ts describes the answer. `sort` names the
 * amount by whose rate long lists are cut, and may be NULL. False if there is no such row. The
 * caller checks `out->failed`. */
bool rates_write(struct registry *registry, uint64_t key, const char *sort, struct buffer *out);

void rates_free(void);

#endif
