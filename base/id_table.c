#include "base/id_table.h"

#include "base/hash.h"

#include <ucs/datastruct/khash.h>

/* Ids may be ranks or addresses, whose low bits khash's own function would leave bunched. */
#define HASH_OF_ID(id) ((khint32_t)hash_mix(0, id))

KHASH_INIT(ids, uint64_t, union id_value, 1, HASH_OF_ID, kh_int64_hash_equal) /* NOLINT */

union id_value id_table_get(const struct id_table *table, uint64_t id)
{
    khint_t at = table->ids ? kh_get(ids, table->ids, id) : 0;

    return table->ids && at != kh_end(table->ids) ? kh_val(table->ids, at) : (union id_value){0};
}

union id_value *id_table_place(struct id_table *table, uint64_t id)
{
    int is_new;

    if (!table->ids && !(table->ids = kh_init(ids)))
        return NULL;

    khint_t at = kh_put(ids, table->ids, id, &is_new);
    if (is_new == UCS_KH_PUT_FAILED)
        return NULL;
    if (is_new)
        kh_val(table->ids, at).number = 0;
    return &kh_val(table->ids, at);
}

void *id_table_item(struct id_table *table, uint64_t id, struct arena *memory, size_t size)
{
    union id_value *known = id_table_place(table, id);

    if (known && !known->pointer)
        known->pointer = arena_allocate(memory, size);
    return known ? known->pointer : NULL;
}

void id_table_remove(struct id_table *table, uint64_t id)
{
    if (table->ids)
        kh_del(ids, table->ids, kh_get(ids, table->ids, id));
}

size_t id_table_count(const struct id_table *table)
{
    return table->ids ? kh_size(table->ids) : 0;
}

bool id_table_next(const struct id_table *table, size_t *at, uint64_t *id, union id_value *value)
{
    while (table->ids && *at < kh_end(table->ids)) {
        size_t slot = (*at)++;

        if (kh_exist(table->ids, slot)) {
            *id = kh_key(table->ids, slot);
            *value = kh_val(table->ids, slot);
            return true;
        }
    }
    return false;
}

void id_table_clear(struct id_table *table)
{
    kh_clear(ids, table->ids);
}

void id_table_free(struct id_table *table)
{
    kh_destroy(ids, table->ids);
    table->ids = NULL;
}
