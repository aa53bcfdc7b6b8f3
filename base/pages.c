#include "base/pages.h"

#include "base/syscall.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

/* Addresses that one thread gives up may go to another. The kernel orders the two, but
 * ThreadSanitizer doesn't see our system calls, and learns the order from this word. */
static uint32_t releases;

static void *spare_blocks[16];

void (*pages_on_keep)(void *pages, size_t size);

static void announce_release(void)
{
    __atomic_fetch_add(&releases, 1, __ATOMIC_RELEASE);
}

static void *address_or_null(long result)
{
    (void)FOLLOW(releases);
    return result < 0 ? NULL : (void *)result;
}

void *pages_map(size_t size)
{
    return address_or_null(
        SYSCALL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void *pages_keep(size_t size)
{
    void *pages = pages_map(size);

    if (pages && pages_on_keep)
        pages_on_keep(pages, size);
    return pages;
}

void *pages_resize(void *pages, size_t size, size_t new_size)
{
    if (!pages)
        return pages_map(new_size);

    announce_release();
    return address_or_null(SYSCALL(mremap, pages, size, new_size, MREMAP_MAYMOVE));
}

void pages_unmap(void *pages, size_t size)
{
    if (!pages)
        return;

    announce_release();
    SYSCALL(munmap, pages, size);
}

void *pages_take_block(void)
{
    for (size_t i = 0; i < COUNT_OF(spare_blocks); i++) {
        void *block = LOAD(spare_blocks[i]);

        if (block && (block = __atomic_exchange_n(&spare_blocks[i], NULL, __ATOMIC_ACQUIRE)))
            return block;
    }
    return pages_map(PAGES_BLOCK);
}

void pages_give_back(void *pages, size_t size)
{
    for (size_t i = 0; pages && size == PAGES_BLOCK && i < COUNT_OF(spare_blocks); i++)
        if (!LOAD(spare_blocks[i]) &&
            __atomic_compare_exchange_n(&spare_blocks[i], &(void *){NULL}, pages, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            return;
    pages_unmap(pages, size);
}

/* Before Linux 5.14: where the kernel itself writes to a page, a full file system is EFAULT. */
static bool touch_through_kernel(char *pages, size_t size)
{
    for (size_t at = 0; at < size; at += SMALLEST_PAGE) {
        struct timespec *page = (struct timespec *)(pages + at);

        if (SYSCALL(clock_getres, CLOCK_MONOTONIC, page) < 0)
            return false;
        *page = (struct timespec){0};
    }
    return true;
}

bool pages_reserve(void *pages, size_t size)
{
    long result = SYSCALL(madvise, pages, size, MADV_POPULATE_WRITE);

    return result == -EINVAL ? touch_through_kernel(pages, size) : result == 0;
}
