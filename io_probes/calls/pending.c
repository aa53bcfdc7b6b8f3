#include "io_probes/calls/pending.h"

#include "base/hash.h"
#include "base/pages.h"

/* A request has one bucket in each level. A level is twice the size of the one before, and is made
 * when those before it have no room. */
enum { WAYS = 8, FIRST_BUCKETS = 32, LEVELS = 16 };

struct pending {
    struct fd_call call;
    const void *buffer;
    off_t offset;
    enum request_kind kind;
};

struct bucket {
    const void *requests[WAYS];
    struct pending entries[WAYS];
};

static PER_PROCESS struct bucket *levels[LEVELS];

static size_t buckets_in(unsigned level)
{
    return (size_t)FIRST_BUCKETS << level;
}

static struct bucket *bucket_for(const void *request, unsigned level)
{
    struct bucket *buckets = level < LEVELS ? FOLLOW(levels[level]) : NULL;

    return buckets ? &buckets[hash_mix(level, (uintptr_t)request) % buckets_in(level)] : NULL;
}

static bool has_level(unsigned level)
{
    size_t size = buckets_in(level) * sizeof(struct bucket);
    struct bucket *none = NULL;

    if (FOLLOW(levels[level]))
        return true;

    struct bucket *buckets = pages_keep(size);

    if (!__atomic_compare_exchange_n(&levels[level], &none, buckets, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        pages_unmap(buckets, size);
    return FOLLOW(levels[level]) != NULL;
}

static bool replace(const void **place, const void *from, const void *to)
{
    return __atomic_compare_exchange_n(place, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

/* An entry that a fork copied is the parent's to count. */
static bool take(const void *request, struct pending *entry)
{
    struct bucket *bucket;

    for (unsigned level = 0; request && (bucket = bucket_for(request, level)); level++) {
        for (unsigned way = 0; way < WAYS; way++) {
            if (FOLLOW(bucket->requests[way]) != request)
                continue;

            *entry = bucket->entries[way];
            return replace(&bucket->requests[way], request, NULL) &&
                   entry->call.stamp == current_stamp();
        }
    }
    return false;
}

static struct pending *make_entry(const void *request)
{
    for (unsigned level = 0; level < LEVELS && has_level(level); level++) {
        struct bucket *bucket = bucket_for(request, level);

        for (unsigned way = 0; way < WAYS; way++)
            if (!LOAD(bucket->requests[way]) && replace(&bucket->requests[way], NULL, request))
                return &bucket->entries[way];
    }
    return NULL;
}

void pending_add(const void *request, int fd, enum request_kind kind, const void *buffer,
                 off_t offset)
{
    struct pending added = {fd_call_begin(fd), buffer, offset, kind};
    struct pending earlier;

    if (take(request, &earlier))
        spool_count_missed();
    if (!added.call.node)
        return;

    struct pending *entry = make_entry(request);

    if (entry)
        *entry = added;
    else
        spool_count_missed();
}

static void finish(const void *request, ssize_t result, bool is_booked)
{
    struct pending entry;

    if (!take(request, &entry) || result < 0)
        return;

    if (entry.kind == REQUEST_FSYNC || entry.kind == REQUEST_FDSYNC) {
        posix_count_sync(&entry.call,
                         entry.kind == REQUEST_FSYNC ? POSIX_FSYNCS_AT : POSIX_FDSYNCS_AT, 0);
        return;
    }

    enum direction direction = (enum direction)entry.kind;

    if (!is_booked)
        ledger_add_unbooked(direction, (uint64_t)result);
    posix_count_access(&entry.call, direction, entry.buffer, entry.offset, result);
}

void pending_finish(const void *request, ssize_t result)
{
    finish(request, result, true);
}

void pending_finish_unbooked(const void *request, ssize_t result)
{
    finish(request, result, false);
}

void pending_abandon_all(void)
{
    struct pending entry;

    for (unsigned level = 0; level < LEVELS && FOLLOW(levels[level]); level++)
        for (size_t i = 0; i < buckets_in(level) * WAYS; i++)
            if (take(FOLLOW(levels[level][i / WAYS].requests[i % WAYS]), &entry))
                spool_count_missed();
}
