/* A hash table from 64-bit numbers to pointers. It calls malloc. All zeros is an empty one. */
#ifndef IOTREE_TRANSPORT_NUMBER_MAP_H
#define IOTREE_TRANSPORT_NUMBER_MAP_H

#include <stdbool.h>
#include <stdint.h>

struct number_map {
    struct kh_numbers_s *table;
};

/* NULL if there is none. */
void *number_map_get(const struct number_map *map, uint64_t key);

/* False without memory. */
bool number_map_put(struct number_map *map, uint64_t key, void *value);

/* Only if the key has this value. */
void number_map_remove(struct number_map *map, uint64_t key, const void *value);

void number_map_free(struct number_map *map);

#endif
