/* Compresses a region as it is written, into zlib streams that follow one another.
 * A compressor, and the regions that use it, have one user at a time. */
#ifndef IOTREE_JOBLOG_WRITE_DEFLATE_H
#define IOTREE_JOBLOG_WRITE_DEFLATE_H

#include "base/buffer.h"

struct libdeflate_compressor;

/* All zeros is an empty region. Writers append to `pending`, and check `stored.failed` once, after
 * the last flush. */
struct region {
    struct buffer pending;
    struct buffer stored;
};

/* NULL when memory runs out. */
struct libdeflate_compressor *compressor_create(void);
void compressor_destroy(struct libdeflate_compressor *compressor);

/* Turns what is pending into one more stream. */
void region_flush(struct region *region, struct libdeflate_compressor *compressor);

/* The same, but only once enough is pending to be worth a stream. */
void region_flush_if_full(struct region *region, struct libdeflate_compressor *compressor);

/* The CRC-32 of the stored bytes, going on from `checksum` (at first 0). */
uint32_t region_checksum(const struct region *region, uint32_t checksum);

void region_free(struct region *region);

#endif
