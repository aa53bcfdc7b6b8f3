/* A map from record ids or ranks to one word each. It never calls malloc, and has one user at a
 * time. */
#ifndef IOTREE_BASE_ID_TABLE_H
#define IOTREE_BASE_ID_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* A value of zero marks an id as absent. */
union id_value {
    uint64_t number;
    void *pointer;
};

/* All zeros is an empty table. */
struct id_table {
    struct id_slot *slots;
    size_t room;
    size_t used;
};

union id_value id_table_get(const struct id_table *table, uint64_t id);

/* The id's value, to be changed before the next call; NULL when memory runs out. */
union id_value *id_table_place(struct id_table *table, uint64_t id);

void id_table_free(struct id_table *table);

#endif
