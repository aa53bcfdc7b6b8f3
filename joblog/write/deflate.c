#include "joblog/write/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

/* A chunk stays in the processor's cache, and is long beside deflate's 32 KiB of history. */
enum { CHUNK = 256 << 10 };

/* At worst the bytes are stored as they are, with five more for each 64 KiB and six around all. */
#define MOST_STORED(size) ((size) + (size) / 1024 + 64)

struct workspace {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
};

void deflate_add(struct buffer *out, const struct buffer *in)
{
    size_t room = MOST_STORED(in->size);
    char *end = in->failed || room > UINT32_MAX ? NULL : buffer_reserve(out, room);
    struct workspace *work = end ? malloc(sizeof *work) : NULL;

    if (!work) {
        out->failed = true;
        return;
    }

    struct isal_zstream *stream = &work->stream;

    isal_deflate_stateless_init(stream);
    stream->next_in = (uint8_t *)in->bytes;
    stream->avail_in = (uint32_t)in->size;
    stream->next_out = (uint8_t *)end;
    stream->avail_out = (uint32_t)room;
    stream->end_of_stream = 1;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 1;
    stream->level_buf = work->tables;
    stream->level_buf_size = sizeof work->tables;

    if (isal_deflate_stateless(stream) == COMP_OK)
        out->size += stream->total_out;
    else
        out->failed = true;
    free(work);
}

void region_flush(struct region *region)
{
    if (region->pending.size > 0 || region->pending.failed)
        deflate_add(&region->stored, &region->pending);
    region->pending.size = 0;
}

void region_flush_if_full(struct region *region)
{
    if (region->pending.size >= CHUNK)
        region_flush(region);
}

uint32_t region_checksum(const struct region *region, uint32_t checksum)
{
    const struct buffer *stored = &region->stored;

    return crc32_gzip_refl(checksum, (const uint8_t *)stored->bytes, stored->size);
}

void region_free(struct region *region)
{
    buffer_free(&region->pending);
    buffer_free(&region->stored);
}
