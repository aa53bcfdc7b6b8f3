/* Numbers as people type them: 16384, 1.5 GiB, 500ms. */
#ifndef IOTREE_CONFIG_QUANTITY_H
#define IOTREE_CONFIG_QUANTITY_H

#include "config/span.h"

#include <stdint.h>

/* Digits alone, up to `most`. */
bool quantity_whole(struct span text, uint64_t most, uint64_t *value);

/* Each gives NULL and a value from 1 to INT64_MAX, or else says what would be right. */
const char *quantity_count(struct span text, uint64_t *count);
const char *quantity_bytes(struct span text, uint64_t *bytes);
const char *quantity_interval(struct span text, uint64_t *ns);

#endif
