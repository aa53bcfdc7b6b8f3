#include "io_probes/calls/listing.h"

#include <dirent.h>

static struct listing find_listing(int fd)
{
    const struct descriptor *known = descriptor_at(fd);
    const struct stats_node *record =
        descriptor_is_known(known) ? LOAD(known->node) : record_adopt(fd);
    struct listing listing = {.stamp = current_stamp()};
    struct stats_lane *lane = record ? runtime_enter() : NULL;

    if (!lane)
        return listing;

    struct stats_node *directory =
        listing.stamp == ~lane->generation ? directory_behind_record(lane, record) : NULL;

    if (is_record(directory)) {
        listing.directory = directory;
        if (descriptor_is_known(descriptor_at(fd)))
            STORE(descriptor_at(fd)->listed, directory);
    }
    stats_lane_leave(lane);
    return listing;
}

struct listing listing_on(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);
    uint64_t stamp = current_stamp();
    struct stats_node *directory =
        FOLLOW(descriptor->stamp) == stamp ? LOAD(descriptor->listed) : NULL;

    return directory ? (struct listing){directory, stamp} : find_listing(fd);
}

void listing_count_call(struct listing listing, uint64_t start, uint64_t listings, uint64_t entries)
{
    uint64_t ticks = start ? ticks_between(start, call_end(start)) : 0;
    struct stats_update update;

    if (!listing.directory || !record_update_begin(&update, listing.directory, listing.stamp))
        return;

    stats_add(&update, DIRECTORY_LISTED_ENTRIES_AT, entries);
    if (start) {
        stats_add(&update, DIRECTORY_UNRECORDED_TIME_AT, ticks);
        breakdown_add_to_directory(&update, CALL_LISTING, listings, ticks);
        stacks_charge(&update, CALL_LISTING, 0, ticks);
    }
    record_update_end(&update);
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
        listing_count_call(listing_on(fd), start, size == 0, names);
}
