/* Stands in for base/arena.c, as heap_pages does for base/pages.c. AddressSanitizer knows the
 * bounds and the lifetime only of what malloc gave. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    uint64_t words[];
};

void *arena_allocate(struct arena *arena, size_t size)
{
    struct arena_block *block = size > SIZE_MAX / 2 ? NULL : calloc(1, sizeof *block + size);

    if (!block)
        return NULL;

    block->older = arena->newest;
    arena->newest = block;
    return block->words;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);

    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block; (block = arena->newest); free(block))
        arena->newest = block->older;
}
