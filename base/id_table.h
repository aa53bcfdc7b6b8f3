/* A hash table from 64-bit ids to one word each: UCX's khash, behind the few calls that we need. It
 * calls malloc, so it is not for the preloaded library. A table has one user at a time. */
#ifndef IOTREE_BASE_ID_TABLE_H
#define IOTREE_BASE_ID_TABLE_H

#include "base/arena.h"
#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

union id_value {
    uint64_t number;
    void *pointer;
};

/* All zeros is an empty table. */
struct id_table {
    struct kh_ids_s *ids;
};

/* Zero for an id that the table lacks. */
union id_value id_table_get(const struct id_table *table, uint64_t id);

/* The id's value, which starts as zero, to be changed before the next call. NULL when memory runs
 * out. */
union id_value *id_table_place(struct id_table *table, uint64_t id);

/* What the id's value points to: `size` bytes of the arena, which start as zeros. NULL when memory
 * runs out. */
void *id_table_item(struct id_table *table, uint64_t id, struct arena *memory, size_t size);

/* For a table that indexes an array: the id's element of `size` bytes, which is added as zeros if
 * it is new. It may move with the next call. NULL when memory runs out, and `array` has failed. */
void *id_table_element(struct id_table *table, uint64_t id, struct buffer *array, size_t size);

/* Starts fetching an id's slot into the cache, so that other work can hide the wait for it. */
void id_table_prefetch(const struct id_table *table, uint64_t id);

void id_table_remove(struct id_table *table, uint64_t id);
size_t id_table_count(const struct id_table *table);

/* Walks the table in no order. `at` starts as 0, and the walk ends with false. */
bool id_table_next(const struct id_table *table, size_t *at, uint64_t *id, union id_value *value);

/* The first keeps the memory for the next ids. */
void id_table_clear(struct id_table *table);
void id_table_free(struct id_table *table);

#endif
