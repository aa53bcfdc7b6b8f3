#include "transport/number_map.h"

#include <ucs/datastruct/khash.h>

KHASH_MAP_INIT_INT64(numbers, void *) // NOLINT(clang-analyzer-core.*)

void *number_map_get(const struct number_map *map, uint64_t key)
{
    if (!map->table)
        return NULL;

    khint_t at = kh_get(numbers, map->table, key);

    return at == kh_end(map->table) ? NULL : kh_value(map->table, at);
}

bool number_map_put(struct number_map *map, uint64_t key, void *value)
{
    int result;

    if (!map->table && !(map->table = kh_init(numbers)))
        return false;

    khint_t at = kh_put(numbers, map->table, key, &result);

    if (result >= 0)
        kh_value(map->table, at) = value;
    return result >= 0;
}

void number_map_remove(struct number_map *map, uint64_t key, const void *value)
{
    if (map->table && number_map_get(map, key) == value)
        kh_del(numbers, map->table, kh_get(numbers, map->table, key));
}

void number_map_free(struct number_map *map)
{
    kh_destroy(numbers, map->table);
    map->table = NULL;
}
