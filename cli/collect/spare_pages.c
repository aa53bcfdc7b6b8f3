/* Reading a snapshot takes the first block of an arena and of a buffer, and mapping those anew each
 * time would be over half of a collector's work. So the linker (--wrap) leads os/pages.h through
 * here, where each thread keeps a few blocks. */
#include "os/compiler.h"

#include <string.h>

enum { BLOCK = 64 << 10, MOST_SPARES = 4 };

void *real_map(size_t size) __asm__("__real_pages_map");
void *real_resize(void *pages, size_t size, size_t new_size) __asm__("__real_pages_resize");
void real_unmap(void *pages, size_t size) __asm__("__real_pages_unmap");

void *spare_map(size_t size) __asm__("__wrap_pages_map");
void *spare_resize(void *pages, size_t size, size_t new_size) __asm__("__wrap_pages_resize");
void spare_unmap(void *pages, size_t size) __asm__("__wrap_pages_unmap");

static THREAD_LOCAL void *spares[MOST_SPARES];
static THREAD_LOCAL size_t spare_count;

void *spare_map(size_t size)
{
    return size == BLOCK && spare_count ? memset(spares[--spare_count], 0, size) : real_map(size);
}

void *spare_resize(void *pages, size_t size, size_t new_size)
{
    return pages ? real_resize(pages, size, new_size) : spare_map(new_size);
}

void spare_unmap(void *pages, size_t size)
{
    if (pages && size == BLOCK && spare_count < MOST_SPARES)
        spares[spare_count++] = pages;
    else
        real_unmap(pages, size);
}
