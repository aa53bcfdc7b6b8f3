/* Stands in for base/pages.c and base/arena.c. AddressSanitizer knows the bounds and the lifetime
 * only of what malloc gave. */
#include "base/arena.h"
#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    uint64_t words[];
};

void *pages_map(size_t size)
{
    return calloc(1, size);
}

void *pages_keep(size_t size)
{
    return pages_map(size);
}

void *pages_resize(void *pages, size_t size, size_t new_size)
{
    char *bytes = realloc(pages, new_size);

    if (bytes && new_size > size)
        memset(bytes + size, 0, new_size - size);
    return bytes;
}

void pages_unmap(void *pages, size_t size)
{
    (void)size;
    free(pages);
}

void *pages_take_block(void)
{
    return malloc(PAGES_BLOCK);
}

void pages_give_back(void *pages, size_t size)
{
    pages_unmap(pages, size);
}

bool pages_reserve(void *pages, size_t size)
{
    (void)pages;
    (void)size;
    return true;
}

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
