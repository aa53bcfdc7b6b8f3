/* The memory that this process's tree lives in: a mapped file that outlasts the process, or
 * anonymous pages. A forked child has none until it opens its own. */
#ifndef IOTREE_STATS_SPOOL_H
#define IOTREE_STATS_SPOOL_H

#include "base/lock.h"
#include "stats/layout.h"

#include <stddef.h>

/* A page that the kernel zeroes in the child of every kind of fork. */
struct spool_life {
    uint64_t generation; /* 0 until the spool is ready; a child's differs from its parent's */
    struct lock lock;    /* guards every slow path */
    uint32_t readers;    /* snapshots under way in this process */
    struct mutex naming; /* guards making and freeing the program's own nodes */
    struct mutex dumping;
    struct lock mapping; /* guards the table of the program's mappings */
    bool is_taking_stack;
};

struct spool {
    char *base;
    struct spool_life *life;
    size_t capacity;
    size_t used;
    size_t limit;
    bool crowded; /* what is left below the limit is for nodes that exist */
    bool full;    /* past the limit, there is only the little that each thread needs */
};

extern INTERNAL struct spool spool;

/* Makes `spool.life` a page of its own, once. Until it gives true the lock must not be taken. */
bool spool_prepare(void);

/* The rest of this group needs the lock. Both give 0 or an error number. The spool is full at
 * `limit` bytes, and has `overdraft` more for what is allocated even then. */
int spool_open_file(const char *path, size_t limit, size_t overdraft);
int spool_open_anonymous(size_t limit, size_t overdraft);

/* Lets other threads in, once the first nodes stand. */
void spool_publish(void);

/* Zeroed memory that is never given back; NULL when there is no room. It takes the lock. */
void *spool_allocate(size_t size);

/* Gives back the capacity past `limit`, or past our share of RLIMIT_AS, unless it is in use. */
void spool_shrink(size_t limit);

/* A fork from a signal handler that cut into an update: the child will finish that update, in a
 * copy of the spool that no reader sees. The first makes the copy, and the parent then drops it. */
void spool_forking(void);
void spool_stayed(void);

/* For the child of any fork that libc reported; `interrupted` if it is of that kind. */
void spool_forked(bool interrupted);

/* Notes a call that could not be counted. Any thread may call it while the spool is ready. */
void spool_count_missed(void);

static inline void spool_lock(void)
{
    lock_take(&spool.life->lock);
}

static inline void spool_unlock(void)
{
    lock_release(&spool.life->lock);
}

HOT_INLINE uint64_t spool_generation(void)
{
    return FOLLOW(LOAD(spool.life)->generation);
}

HOT_INLINE struct spool_header *spool_header(void)
{
    return (struct spool_header *)spool.base;
}

HOT_INLINE void *spool_at(spool_ref ref)
{
    return spool.base + (size_t)ref * SPOOL_WORD;
}

HOT_INLINE spool_ref spool_ref_of(const void *object)
{
    return (spool_ref)((size_t)((const char *)object - spool.base) / SPOOL_WORD);
}

/* Puts an object at the head of a list that other threads may be adding to. */
static inline void spool_push(spool_ref *head, spool_ref *next, const void *object)
{
    spool_ref first = FOLLOW(*head);

    do
        STORE(*next, first);
    while (!__atomic_compare_exchange_n(head, &first, spool_ref_of(object), true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE));
}

#endif
