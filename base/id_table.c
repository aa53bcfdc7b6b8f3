#include "base/id_table.h"

#include "base/hash.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Look-ups jump all over a table, so in a large one with small pages each would miss the TLB. */
static void *resize_slots(void *slots, size_t size)
{
    char *resized = realloc(slots, size);

    if (resized && size >= HUGE_PAGE) {
        size_t lead = (uintptr_t)resized % (size_t)getpagesize();

        madvise(resized - lead, lead + size, MADV_HUGEPAGE);
    }
    return resized;
}

#define krealloc resize_slots
#include <ucs/datastruct/khash.h>

/* khash keeps keys and values in two arrays. With both in its key, a look-up in a large table
 * misses the cache once and not twice. */
struct slot {
    uint64_t id;
    union id_value value;
};

/* Ids may be ranks or addresses, whose low bits khash's own function would leave bunched. */
#define HASH_OF_SLOT(slot) ((khint32_t)hash_mix(0, (slot).id))
#define HAVE_SAME_ID(a, b) ((a).id == (b).id)

KHASH_INIT(ids, struct slot, char, 0, HASH_OF_SLOT, HAVE_SAME_ID) /* NOLINT */

union id_value id_table_get(const struct id_table *table, uint64_t id)
{
    khint_t at = table->ids ? kh_get(ids, table->ids, (struct slot){.id = id}) : 0;

    return table->ids && at != kh_end(table->ids) ? kh_key(table->ids, at).value
                                                  : (union id_value){0};
}

union id_value *id_table_place(struct id_table *table, uint64_t id)
{
    int is_new;

    if (!table->ids && !(table->ids = kh_init(ids)))
        return NULL;

    khint_t at = kh_put(ids, table->ids, (struct slot){.id = id}, &is_new);

    return is_new == UCS_KH_PUT_FAILED ? NULL : &kh_key(table->ids, at).value;
}

void *id_table_item(struct id_table *table, uint64_t id, struct arena *memory, size_t size)
{
    union id_value *known = id_table_place(table, id);

    if (known && !known->pointer)
        known->pointer = arena_allocate(memory, size);
    return known ? known->pointer : NULL;
}

/* The id's value is the offset of its element's end, which is never 0. */
void *id_table_element(struct id_table *table, uint64_t id, struct buffer *array, size_t size)
{
    union id_value *end = id_table_place(table, id);

    if (end && !end->number && buffer_reserve(array, size)) {
        memset(array->bytes + array->size, 0, size);
        end->number = array->size += size;
    }

    array->failed |= !end;
    return end && end->number ? array->bytes + end->number - size : NULL;
}

void id_table_prefetch(const struct id_table *table, uint64_t id)
{
    if (id_table_count(table) > 0) {
        khint_t at = HASH_OF_SLOT((struct slot){.id = id}) & (kh_n_buckets(table->ids) - 1);

        __builtin_prefetch(&kh_key(table->ids, at));
    }
}

void id_table_remove(struct id_table *table, uint64_t id)
{
    if (table->ids)
        kh_del(ids, table->ids, kh_get(ids, table->ids, (struct slot){.id = id}));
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
            *id = kh_key(table->ids, slot).id;
            *value = kh_key(table->ids, slot).value;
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
