/* Zeroed memory straight from the kernel, so that the program's allocator is never entered.
 * Any thread or signal handler may call these. */
#ifndef IOTREE_BASE_PAGES_H
#define IOTREE_BASE_PAGES_H

#include <stdbool.h>
#include <string.h>

enum { SMALLEST_PAGE = 4096 };

/* Both give NULL when there is no room; a failed resize leaves the old pages in place. */
void *pages_map(size_t size);
void *pages_resize(void *pages, size_t size, size_t new_size);

void pages_unmap(void *pages, size_t size);

/* Like pages_map, for pages that last as long as the process's tree. The tracer outlives the trees
 * that it makes, so it sets the hook to learn of them. */
void *pages_keep(size_t size);
extern void (*pages_on_keep)(void *pages, size_t size);

/* Buffers and arenas start with one block, and most never need more. A few that were given back
 * are kept, since mapping one anew costs more than its use. So these are not zeroed. */
enum { PAGES_BLOCK = 64 << 10 };

void *pages_take_block(void);

/* Like pages_unmap, for pages of any size. */
void pages_give_back(void *pages, size_t size);

/* Zeroed pages for a short time, which are such a block if they fit into one. */
static inline void *pages_borrow(size_t size)
{
    void *pages = size > PAGES_BLOCK ? pages_map(size) : pages_take_block();

    return pages && size <= PAGES_BLOCK ? memset(pages, 0, size) : pages;
}

static inline void pages_return(void *pages, size_t size)
{
    pages_give_back(pages, size > PAGES_BLOCK ? size : PAGES_BLOCK);
}

/* Backs writable pages with storage now, so that a later store can't raise SIGBUS. */
bool pages_reserve(void *pages, size_t size);

#endif
