/* Compresses a region as it is written, into zlib streams that follow one another.
 * A region has one user at a time. */
#ifndef IOTREE_JOBLOG_WRITE_DEFLATE_H
#define IOTREE_JOBLOG_WRITE_DEFLATE_H

#include "base/buffer.h"

/* All zeros is an empty region. Writers append to `pending`, and check `stored.failed` once, after
 * the last flush. */
struct region {
    struct buffer pending;
    struct buffer stored;
};

/* Appends all of `in` as one zlib stream. A failure, also one of `in`, is left in `out`. */
void deflate_add(struct buffer *out, const struct buffer *in);

/* Turns what is pending into one more stream. */
void region_flush(struct region *region);

/* The same, but only once enough is pending to be worth a stream. */
void region_flush_if_full(struct region *region);

/* The CRC-32 of the stored bytes, going on from `checksum` (at first 0). */
uint32_t region_checksum(const struct region *region, uint32_t checksum);

void region_free(struct region *region);

#endif
