#include "joblog/analysis/pairing.h"

#include "base/hash.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

static uint64_t key_of(const char *path, unsigned components, bool ignores_numbers)
{
    uint64_t key = 1;

    for (const char *at = path + strlen(path); at-- > path;) {
        if (*at == '/' && --components == 0)
            break;
        if (!ignores_numbers || !isdigit((unsigned char)*at))
            key = hash_mix(key, (unsigned char)*at);
        else if (!isdigit((unsigned char)at[1]))
            key = hash_mix(key, '0');
    }
    return key;
}

static int by_key(const void *a, const void *b)
{
    const struct paired_path *x = *(struct paired_path *const *)a;
    const struct paired_path *y = *(struct paired_path *const *)b;

    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    if (x->side != y->side)
        return x->side < y->side ? -1 : 1;
    return strverscmp(x->path, y->path);
}

static void pair_group(struct paired_path **group, size_t count)
{
    size_t half = count / 2;

    if (count % 2 || group[half - 1]->side == group[half]->side)
        return;

    for (size_t i = 0; i < half; i++) {
        group[i]->twin = group[half + i];
        group[half + i]->twin = group[i];
    }
}

/* Moves those that are still single to the front, and gives how many they are. */
static size_t pair_by(struct paired_path **paths, size_t count, unsigned components,
                      bool ignores_numbers)
{
    size_t single = 0;

    for (size_t i = 0; i < count; i++)
        paths[i]->key = key_of(paths[i]->path, components, ignores_numbers);
    qsort(paths, count, sizeof(struct paired_path *), by_key);

    for (size_t first = 0, past = 0; first < count; first = past) {
        while (past < count && paths[past]->key == paths[first]->key)
            past++;
        pair_group(paths + first, past - first);
    }

    for (size_t i = 0; i < count; i++) {
        struct paired_path *path = paths[i];

        if (!path->twin) {
            paths[i] = paths[single];
            paths[single++] = path;
        }
    }
    return single;
}

void paths_pair(struct paired_path **paths, size_t count)
{
    static const unsigned endings[] = {UINT_MAX, 6, 4, 3, 2, 1};

    for (unsigned ignores_numbers = 0; ignores_numbers <= 1; ignores_numbers++)
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
            count = pair_by(paths, count, endings[i], ignores_numbers);
}
