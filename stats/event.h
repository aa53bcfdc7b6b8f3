/* Bytes that moved between two moments: one traced call, or a stretch of a timeline. */
#ifndef IOTREE_STATS_EVENT_H
#define IOTREE_STATS_EVENT_H

#include <stddef.h>
#include <stdint.h>

/* Times are ticks in a spool, and nanoseconds since 1970 in a tree. */
struct stats_event {
    uint64_t start;
    uint64_t end;
    int64_t offset; /* of a traced call; -1 if it isn't known */
    uint64_t bytes : 63;
    uint64_t is_write : 1;
};

/* One thread's events come in order, but its runs are mixed with those of other threads. */
struct stats_events {
    struct stats_events *next;
    size_t count;
    struct stats_event items[];
};

#endif
