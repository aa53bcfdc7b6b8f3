#include "stats/spool.h"

#include "base/birth.h"
#include "base/pages.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The whole capacity is mapped at once, without access, and opened a step at a time. Growing thus
 * needs no descriptor or path, and works after the program has changed its user or its root. */
enum {
    STEP = 64 << 10,       /* a multiple of every page size */
    FIRST_STEP = 32 << 10, /* enough for most short programs */
    LARGEST_STEP = 1 << 20,
    HEADROOM = 24 << 10, /* reserved ahead, for the records that a full spool folds files into */
    SHARE_OF_ADDRESS_LIMIT = 32,
    CACHE_LINE = 64,
};

#define LARGEST_CAPACITY ((size_t)UINT32_MAX * SPOOL_WORD)

static struct spool_life unprepared;
static uint64_t last_generation;

/* A copy of the used part of a spool. */
struct remains {
    char *bytes;
    size_t size;
};

static THREAD_LOCAL struct remains made_for_child;

/* Whether the parent's spool stands at `spool.base`, as a copy with an unfinished update in it. */
static bool holds_remains;

PER_PROCESS struct spool spool = {.life = &unprepared};

bool spool_prepare(void)
{
    struct spool_life *expected = &unprepared;

    if (FOLLOW(spool.life) != expected)
        return true;

    struct spool_life *page = pages_keep(sizeof *page);
    if (!page)
        return false;

    /* If the page were read first, it would fault twice. */
    STORE(page->generation, 0);

    /* Before Linux 4.14 this fails, and only the forks that reach spool_forked are seen. */
    SYSCALL(madvise, page, sizeof *page, MADV_WIPEONFORK);
    if (!__atomic_compare_exchange_n(&spool.life, &expected, page, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        pages_unmap(page, sizeof *page);
    return true;
}

static size_t resource_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYSCALL(prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

static size_t capacity_for(size_t limit)
{
    size_t share = resource_limit(RLIMIT_AS) / SHARE_OF_ADDRESS_LIMIT;
    size_t capacity = MIN(limit, share);

    return capacity < STEP ? STEP : MIN(capacity, LARGEST_CAPACITY) / STEP * STEP;
}

static bool open_range(char *start, size_t size)
{
    if (SYSCALL(mprotect, start, size, PROT_READ | PROT_WRITE) < 0)
        return false;
    return pages_reserve(start, size);
}

/* An unfinished update has both addresses and references of the old spool. They stay harmless if
 * the new one takes the same place and starts with the same bytes, which nothing links to. */
static int replace_remains(char *base, size_t capacity)
{
    size_t reserved = (spool.used + HEADROOM + STEP - 1) / STEP * STEP;

    if (reserved > capacity || capacity > spool.capacity || !open_range(base, reserved))
        return ENOSPC;

    memcpy(base + sizeof(struct spool_header), spool.base + sizeof(struct spool_header),
           spool.used - sizeof(struct spool_header));

    /* The two protections make two mappings, which move one at a time. */
    if (SYSCALL(mremap, base, reserved, reserved, MREMAP_MAYMOVE | MREMAP_FIXED, spool.base) < 0)
        return ENOMEM;
    if (capacity > reserved &&
        SYSCALL(mremap, base + reserved, capacity - reserved, capacity - reserved,
                MREMAP_MAYMOVE | MREMAP_FIXED, spool.base + reserved) < 0)
        capacity = reserved;

    spool.capacity = capacity;
    spool_header()->reserved = reserved;
    return 0;
}

static int settle_at(char *base, size_t capacity)
{
    if (holds_remains)
        return replace_remains(base, capacity);

    size_t reserved = MAX(FIRST_STEP, getauxval(AT_PAGESZ));

    if (!open_range(base, reserved))
        return ENOSPC;

    spool.base = base;
    spool.capacity = capacity;
    spool.used = sizeof(struct spool_header);
    spool_header()->reserved = reserved;
    return 0;
}

static int map(size_t limit, size_t capacity, int flags, long fd)
{
    long address = SYSCALL(mmap, NULL, capacity, PROT_NONE, flags | MAP_NORESERVE, fd, 0);
    char *base = (char *)address;

    if (address < 0)
        return (int)-address;

    int error = settle_at(base, capacity);
    if (error) {
        pages_unmap(base, capacity);
        return error;
    }
    SYSCALL(madvise, spool.base, spool.capacity, MADV_DONTFORK);

    holds_remains = false;
    spool.limit = limit;
    spool.crowded = spool.full = false;
    *spool_header() = (struct spool_header){.reserved = spool_header()->reserved,
                                            .origin = clock_read(clock_counts_cycles),
                                            .counts_cycles = clock_counts_cycles,
                                            .parent_id = (int32_t)SYSCALL(getppid)};
    return 0;
}

int spool_open_file(const char *path, size_t limit, size_t overdraft)
{
    size_t wanted = capacity_for(limit + overdraft);
    size_t largest_file = resource_limit(RLIMIT_FSIZE) / STEP * STEP;
    size_t capacity = MIN(wanted, largest_file);

    if (capacity == 0)
        return EFBIG;

    long fd =
        SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return (int)-fd;

    /* The mapping keeps this lock until the program ends or execs, which tells readers so. */
    SYSCALL(flock, fd, LOCK_EX);
    SYSCALL(fchmod, fd, 0600); /* whatever the program's umask */

    int error = (int)-SYSCALL(ftruncate, fd, capacity);
    if (!error)
        error = map(limit, capacity, MAP_SHARED, fd);

    SYSCALL(close, fd);
    if (error)
        SYSCALL(unlinkat, AT_FDCWD, path, 0);
    else
        spool_header()->birth = birth_read("/proc/self/stat");
    return error;
}

int spool_open_anonymous(size_t limit, size_t overdraft)
{
    return map(limit, capacity_for(limit + overdraft), MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void spool_publish(void)
{
    PUBLISH(spool_header()->magic, SPOOL_MAGIC);
    PUBLISH(spool.life->generation, ++last_generation);
}

static bool reserve_up_to(size_t wanted)
{
    size_t reserved = spool_header()->reserved;

    if (wanted <= reserved)
        return true;

    size_t ahead = MIN(reserved / 8, LARGEST_STEP);
    size_t end = MIN((wanted + ahead + STEP - 1) / STEP * STEP, spool.capacity);

    if (end == reserved || !open_range(spool.base + reserved, end - reserved))
        return false;

    PUBLISH(spool_header()->reserved, end);
    return wanted <= end;
}

void *spool_allocate(size_t size)
{
    void *block = NULL;

    /* Trying would reserve all of the capacity, and leave the spool crowded for good. */
    if (size > LOAD(spool.capacity))
        return NULL;

    spool_lock();

    size_t start = (spool.used + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t end = start + size;
    size_t limit = MIN(spool.limit, spool.capacity - spool.capacity / 16);

    if (!reserve_up_to(end <= FIRST_STEP ? end : end + HEADROOM) || end > limit)
        STORE(spool.full, true);
    if (spool.full || end > limit - limit / 16)
        STORE(spool.crowded, true);
    if (end <= spool_header()->reserved) {
        block = spool.base + start;
        spool.used = end;
    }

    spool_unlock();
    return block;
}

void spool_shrink(size_t limit)
{
    spool_lock();

    size_t reserved = spool_header()->reserved;
    size_t capacity = capacity_for(limit) > reserved ? capacity_for(limit) : reserved;

    if (capacity < spool.capacity) {
        pages_unmap(spool.base + capacity, spool.capacity - capacity);
        STORE(spool.capacity, capacity);
    }
    spool_unlock();
}

void spool_forking(void)
{
    spool_lock();
    made_for_child = (struct remains){pages_map(spool.used), spool.used};
    if (made_for_child.bytes)
        memcpy(made_for_child.bytes, spool.base, spool.used);
    spool_unlock();
}

void spool_stayed(void)
{
    if (made_for_child.bytes)
        pages_unmap(made_for_child.bytes, made_for_child.size);
    made_for_child.bytes = NULL;
}

void spool_forked(bool interrupted)
{
    if (spool.life != &unprepared)
        *spool.life = (struct spool_life){0};

    if (interrupted && spool.base &&
        SYSCALL(mmap, spool.base, spool.capacity, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
                0) == (long)spool.base) {
        holds_remains = true;
        if (made_for_child.bytes)
            memcpy(spool.base, made_for_child.bytes, made_for_child.size);
    }
    spool_stayed();
}

void spool_count_missed(void)
{
    __atomic_fetch_add(&spool_header()->missed_calls, 1, __ATOMIC_RELAXED);
}
