/* What the calls that list a directory count as. Any
 * thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_LISTING_H
#define IOTREE_IO_PROBES_CALLS_LISTING_H

#include "io_probes/calls/count.h"

/* The directory that a descriptor is open on, as it was looked up under `stamp`. */
struct listing {
    struct stats_node *directory; /* NULL if it is not counted */
    uint64_t stamp;
};

struct listing listing_on(int fd);

/* `start` is 0 for a call that wasn't timed. */
void listing_count_call(struct listing listing, uint64_t start, uint64_t listings,
                        uint64_t entries);

/* Counts one entry of an untimed call, if that takes no search and no new shard. It calls nothing,
 * so its caller has no registers to save. */
HOT_INLINE bool listing_try_to_count_entry(int fd)
{
    const struct descriptor *descriptor = &low_descriptors[(unsigned)fd % LOW_DESCRIPTORS];
    struct stats_lane *lane = (unsigned)fd < LOW_DESCRIPTORS ? stats_lane_try() : NULL;
    struct stats_update update;

    if (UNLIKELY(!lane))
        return false;

    struct stats_node *directory =
        FOLLOW(descriptor->stamp) == ~lane->generation ? LOAD(descriptor->listed) : NULL;
    bool is_ready = LIKELY(directory) && stats_update_try(&update, lane, directory);

    if (LIKELY(is_ready))
        stats_add(&update, DIRECTORY_LISTED_ENTRIES_AT, 1);
    stats_lane_leave(lane);
    return is_ready;
}

/* After a getdents that gave `size` bytes. Such a listing counts when it reaches the end. */
void listing_count_entries(uint64_t start, int fd, const void *entries, ssize_t size);

#endif
