#include "base/id_table.h"

#include "base/hash.h"
#include "base/pages.h"

enum { FIRST_ROOM = 256 };

struct id_slot {
    uint64_t id;
    union id_value value;
};

/* The slot that holds the id, or the empty one where it belongs. */
static struct id_slot *find_slot(const struct id_table *table, uint64_t id)
{
    for (size_t at = hash_mix(table->room, id);; at++) {
        struct id_slot *slot = &table->slots[at & (table->room - 1)];

        if (!slot->value.number || slot->id == id)
            return slot;
    }
}

static bool grow(struct id_table *table)
{
    struct id_table larger = {.room = table->room ? 2 * table->room : FIRST_ROOM};

    larger.slots = pages_map(larger.room * sizeof *larger.slots);
    if (!larger.slots)
        return false;

    for (size_t i = 0; i < table->room; i++) {
        if (table->slots[i].value.number) {
            *find_slot(&larger, table->slots[i].id) = table->slots[i];
            larger.used++;
        }
    }

    id_table_free(table);
    *table = larger;
    return true;
}

union id_value id_table_get(const struct id_table *table, uint64_t id)
{
    return table->room ? find_slot(table, id)->value : (union id_value){0};
}

union id_value *id_table_place(struct id_table *table, uint64_t id)
{
    if (2 * table->used >= table->room && !grow(table))
        return NULL;

    struct id_slot *slot = find_slot(table, id);

    if (!slot->value.number) {
        slot->id = id;
        table->used++;
    }
    return &slot->value;
}

void id_table_free(struct id_table *table)
{
    pages_unmap(table->slots, table->room * sizeof *table->slots);
    *table = (struct id_table){0};
}
