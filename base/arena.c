#include "base/arena.h"

#include "base/pages.h"
#include "base/syscall.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* A smaller block is quicker in small pages, which other programs have just used and left warm. */
enum { SMALLEST_IN_HUGE_PAGES = 4 << 20, LARGEST_BLOCK = 8 << 20 };

struct arena_block {
    struct arena_block *older;
    size_t size;
};

static bool add_block(struct arena *arena, size_t needed)
{
    size_t size = arena->newest ? 2 * arena->newest->size : PAGES_BLOCK;

    size = MIN(size, LARGEST_BLOCK);
    if (size < needed + sizeof(struct arena_block))
        size = needed + sizeof(struct arena_block);

    struct arena_block *block = size == PAGES_BLOCK ? pages_take_block() : pages_map(size);
    if (!block)
        return false;

    /* Blocks fill from end to end, and a fault for each page would be most of the cost. */
    if (size >= SMALLEST_IN_HUGE_PAGES)
        SYSCALL(madvise, block, size, MADV_HUGEPAGE);
    else if (size > PAGES_BLOCK)
        SYSCALL(madvise, block, size, MADV_POPULATE_WRITE);

    *block = (struct arena_block){.older = arena->newest, .size = size};
    arena->newest = block;
    arena->used = sizeof *block;
    return true;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;

    size = (size + 7) & ~(size_t)7;
    if ((!arena->newest || size > arena->newest->size - arena->used) && !add_block(arena, size))
        return NULL;

    char *bytes = (char *)arena->newest + arena->used;

    arena->used += size;
    return arena->newest->size == PAGES_BLOCK ? memset(bytes, 0, size) : bytes;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);

    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;

        arena->newest = block->older;
        pages_give_back(block, block->size);
    }
}
