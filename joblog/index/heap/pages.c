/* Takes the place of base/pages.c in a program that links it.
 *
 * An analysis has dozens of buffers and arenas. Where threads analyse one small log after another,
 * mapping and unmapping those would be half of the work, and would stop every core each time.
 * malloc keeps them for the thread's next log. */
#include "base/pages.h"

#include <malloc.h>
#include <stdlib.h>

enum { LARGEST_KEPT = 1 << 20, MOST_KEPT = 4 << 20 };

__attribute__((constructor)) static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT);
    mallopt(M_TOP_PAD, MOST_KEPT);
}

void *pages_map(size_t size)
{
    return calloc(1, size);
}

void *pages_keep(size_t size)
{
    return pages_map(size);
}

/* Only buffers are resized, and they need no zeros. */
void *pages_resize(void *pages, size_t size, size_t new_size)
{
    (void)size;
    return realloc(pages, new_size);
}

void *pages_take_block(void)
{
    return malloc(PAGES_BLOCK);
}

void pages_unmap(void *pages, size_t size)
{
    (void)size;
    free(pages);
}

void pages_give_back(void *pages, size_t size)
{
    pages_unmap(pages, size);
}

bool pages_reserve(void *pages, size_t size)
{
    (void)pages, (void)size;
    return true;
}
