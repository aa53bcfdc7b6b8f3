/* What the calls that list a directory count as. `start` is 0 for a call that wasn't timed. Any
 * thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_LISTING_H
#define IOTREE_IO_PROBES_CALLS_LISTING_H

#include "io_probes/calls/count.h"

/* Of the directory behind a record that was looked up under `stamp`; or behind a descriptor. */
void listing_count_of(const struct stats_node *record, uint64_t stamp, uint64_t start,
                      uint64_t listings, uint64_t entries);
void listing_count_on(int fd, uint64_t start, uint64_t listings, uint64_t entries);

/* After a getdents that gave `size` bytes. Such a listing counts when it reaches the end. */
void listing_count_entries(uint64_t start, int fd, const void *entries, ssize_t size);

#endif
