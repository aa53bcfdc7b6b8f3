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

/* The slow half of listing_on. */
struct listing listing_find(int fd);

HOT_INLINE struct listing listing_on(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);
    uint64_t stamp = current_stamp();
    struct stats_node *directory =
        FOLLOW(descriptor->stamp) == stamp ? LOAD(descriptor->listed) : NULL;

    return LIKELY(directory) ? (struct listing){directory, stamp} : listing_find(fd);
}

void listing_count_call(struct listing listing, uint64_t start, uint64_t listings,
                        uint64_t entries);

/* An entry that libc had in its buffer, whose call is not timed. */
HOT_INLINE void listing_count_buffered(struct listing listing)
{
    struct stats_update update;

    if (listing.directory && record_update_begin(&update, listing.directory, listing.stamp)) {
        stats_add(&update, DIRECTORY_LISTED_ENTRIES_AT, 1);
        record_update_end(&update);
    }
}

/* After a getdents that gave `size` bytes. Such a listing counts when it reaches the end. */
void listing_count_entries(uint64_t start, int fd, const void *entries, ssize_t size);

#endif
