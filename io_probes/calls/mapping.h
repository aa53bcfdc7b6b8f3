/* Counts the bytes that a program touches through its mappings of files.
 *
 * No call moves those bytes. But a page that was touched is present, so a mapping's present pages
 * are counted before they go: when it is unmapped, replaced or dropped, and when the program ends.
 * Code and files under system prefixes are start-up, and are not followed; nor is shared memory.
 *
 * Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_MAPPING_H
#define IOTREE_IO_PROBES_CALLS_MAPPING_H

#include "base/buffer.h"

/* MADV_PAGEOUT, which old headers lack. */
enum { ADVICE_TO_PAGE_OUT = 21 };

/* Before an mmap, and after one that succeeded. */
void mapping_before_map(const void *address, size_t size, int flags);
void mapping_after_map(void *address, size_t size, int protection, int flags, int fd, long offset);

void mapping_before_unmap(const void *address, size_t size);
void mapping_before_advice(const void *address, size_t size, int advice);

/* Before an mremap, and after it whatever it gave. The second takes what the first gave. */
struct mapping *mapping_before_remap(const void *address, size_t size, size_t new_size, int flags,
                                     const void *new_address);
void mapping_after_remap(struct mapping *mapping, const void *result, size_t new_size);

/* Counts what has been touched so far. In a forked child, that may start its tree. */
void mappings_settle(void);

/* In a forked child, and for each new spool. */
void mappings_forked(void);
void mappings_started(void);

/* For the tracer, whose tables no fork copies: the parent's mappings go into a buffer, and from
 * there into the child's table. The tracer outlives its tables, so it also frees them. */
void mappings_bequeath(struct buffer *copies);
void mappings_inherit(const struct buffer *copies);
void mappings_free(void);

#endif
