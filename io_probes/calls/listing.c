#include "io_probes/calls/listing.h"

#include <dirent.h>

/* The directory that this thread listed last, by its descriptor's record. */
static THREAD_LOCAL struct {
    const struct stats_node *record;
    struct stats_node *directory;
    uint64_t stamp;
} last;

static struct stats_node *directory_of(struct stats_lane *lane, const struct stats_node *record)
{
    /* A signal handler, which has a deeper lane, leaves what it interrupted alone. */
    if (lane != stats_thread_lane)
        return directory_behind_record(lane, record);

    if (last.record != record || last.stamp != current_stamp()) {
        last.directory = directory_behind_record(lane, record);
        last.record = record;
        last.stamp = current_stamp();
    }
    return last.directory;
}

static struct stats_node *record_of(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);

    return descriptor_is_known(descriptor) ? LOAD(descriptor->node) : record_adopt(fd);
}

void listing_count_of(const struct stats_node *record, uint64_t stamp, uint64_t start,
                      uint64_t listings, uint64_t entries)
{
    uint64_t ticks = start ? ticks_between(start, call_end(start)) : 0;
    struct stats_lane *lane = record ? runtime_enter() : NULL;
    struct stats_update update;

    if (!lane)
        return;

    struct stats_node *directory = stamp == ~lane->generation ? directory_of(lane, record) : NULL;

    if (is_record(directory) && stats_update_begin(&update, lane, directory)) {
        stats_add(&update, DIRECTORY_LISTED_ENTRIES_AT, entries);
        if (start) {
            breakdown_add_to_directory(&update, CALL_LISTING, listings, ticks);
            stats_add(&update, DIRECTORY_UNRECORDED_TIME_AT, ticks);
            stacks_charge(&update, CALL_LISTING, 0, ticks);
        }
    }
    stats_lane_leave(lane);
}

void listing_count_on(int fd, uint64_t start, uint64_t listings, uint64_t entries)
{
    const struct stats_node *record = record_of(fd);

    listing_count_of(record, current_stamp(), start, listings, entries);
}

void listing_count_entries(uint64_t start, int fd, const void *entries, ssize_t size)
{
    uint64_t names = 0;

    for (ssize_t at = 0; at < size; names++) {
        unsigned short length;

        memcpy(&length, (const char *)entries + at + offsetof(struct dirent64, d_reclen),
               sizeof length);
        at += length ? length : size;
    }
    if (size >= 0)
        listing_count_on(fd, start, size == 0, names);
}
