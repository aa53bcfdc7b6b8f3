#include "joblog/write/deflate.h"

#include "joblog/write/deflate_bulk.h"

#include <libdeflate.h>

/* A chunk stays in the processor's cache, and is long beside deflate's 32 KiB of history. */
enum { FASTEST_LEVEL = 1, CHUNK = 256 << 10 };

/* A region that has stored this much will take long enough to be worth loading a library for. */
enum { BULK = 64 << 10 };

struct libdeflate_compressor *compressor_create(void)
{
    return libdeflate_alloc_compressor(FASTEST_LEVEL);
}

void compressor_destroy(struct libdeflate_compressor *compressor)
{
    libdeflate_free_compressor(compressor);
}

void region_flush(struct region *region, struct libdeflate_compressor *compressor)
{
    struct buffer *pending = &region->pending;

    region->stored.failed |= pending->failed;
    if (pending->size == 0)
        return;

    size_t room = libdeflate_zlib_compress_bound(compressor, pending->size);
    char *end = buffer_reserve(&region->stored, room);
    size_t size = end && region->stored.size >= BULK
                      ? deflate_bulk(pending->bytes, pending->size, end, room)
                      : 0;

    if (end && !size)
        size = libdeflate_zlib_compress(compressor, pending->bytes, pending->size, end, room);
    region->stored.size += size;
    pending->size = 0;
}

void region_flush_if_full(struct region *region, struct libdeflate_compressor *compressor)
{
    if (region->pending.size >= CHUNK)
        region_flush(region, compressor);
}

uint32_t region_checksum(const struct region *region, uint32_t checksum)
{
    const struct buffer *stored = &region->stored;

    return stored->size ? libdeflate_crc32(checksum, stored->bytes, stored->size) : checksum;
}

void region_free(struct region *region)
{
    buffer_free(&region->pending);
    buffer_free(&region->stored);
}
