#include "joblog/inflate.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { INPUT_STEP = 64 << 10, OUTPUT_STEP = 256 << 10 };

struct inflater {
    int fd;
    bool swapped;
    bool in_stream; /* a stream has begun and not ended */
    ucs_status_t status;
    struct extent unread;
    z_stream zlib;
    struct buffer window;
    size_t consumed; /* of the window */
    uint8_t input[INPUT_STEP];
};

struct inflater *inflater_create(int fd, bool swapped)
{
    struct inflater *inflater = calloc(1, sizeof *inflater);

    if (!inflater || inflateInit(&inflater->zlib) != Z_OK) {
        free(inflater);
        return NULL;
    }

    inflater->fd = fd;
    inflater->swapped = swapped;
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;

    inflateEnd(&inflater->zlib);
    buffer_free(&inflater->window);
    free(inflater);
}

void inflater_start(struct inflater *inflater, struct extent extent)
{
    inflateReset(&inflater->zlib);
    inflater->zlib.avail_in = 0;
    inflater->in_stream = false;
    inflater->status = UCS_OK;
    inflater->unread = extent;
    inflater->window.size = 0;
    inflater->consumed = 0;
}

/* False at the region's end, or on failure. */
static bool read_input(struct inflater *inflater)
{
    struct extent *unread = &inflater->unread;
    size_t size = unread->length < INPUT_STEP ? unread->length : INPUT_STEP;

    if (size == 0)
        return false;

    ssize_t got = pread(inflater->fd, inflater->input, size, (off_t)unread->offset);
    if (got <= 0) {
        inflater->status = got < 0 ? UCS_ERR_IO_ERROR : UCS_ERR_MESSAGE_TRUNCATED;
        return false;
    }

    unread->offset += (uint64_t)got;
    unread->length -= (uint64_t)got;
    inflater->zlib.next_in = inflater->input;
    inflater->zlib.avail_in = (uInt)got;
    return true;
}

static ucs_status_t status_of(int zlib_result)
{
    switch (zlib_result) {
    case Z_OK:
    case Z_STREAM_END:
        return UCS_OK;
    case Z_BUF_ERROR:
        return UCS_ERR_MESSAGE_TRUNCATED;
    case Z_MEM_ERROR:
        return UCS_ERR_NO_MEMORY;
    default:
        return UCS_ERR_INVALID_PARAM;
    }
}

/* False at the region's end, or on failure. */
static bool inflate_more(struct inflater *inflater)
{
    z_stream *zlib = &inflater->zlib;
    bool has_input = zlib->avail_in > 0 || read_input(inflater);

    if (inflater->status != UCS_OK || (!has_input && !inflater->in_stream))
        return false;

    zlib->next_out = (Bytef *)buffer_reserve(&inflater->window, OUTPUT_STEP);
    zlib->avail_out = OUTPUT_STEP;

    int result = zlib->next_out ? inflate(zlib, Z_NO_FLUSH) : Z_MEM_ERROR;

    inflater->window.size += OUTPUT_STEP - zlib->avail_out;
    inflater->status = status_of(result);
    inflater->in_stream = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        inflateReset(zlib);
    return inflater->status == UCS_OK;
}

static void drop_consumed(struct inflater *inflater)
{
    struct buffer *window = &inflater->window;

    if (inflater->consumed == 0)
        return;

    window->size -= inflater->consumed;
    memmove(window->bytes, window->bytes + inflater->consumed, window->size);
    inflater->consumed = 0;
}

struct cursor inflater_peek(struct inflater *inflater, size_t wanted)
{
    const struct buffer *window = &inflater->window;
    struct cursor next = {.swapped = inflater->swapped};

    while (window->size - inflater->consumed < wanted && inflater->status == UCS_OK) {
        drop_consumed(inflater);
        if (!inflate_more(inflater))
            break;
    }

    if (window->size > 0 && inflater->status == UCS_OK) {
        next.next = (const uint8_t *)window->bytes + inflater->consumed;
        next.left = window->size - inflater->consumed;
    }
    return next;
}

void inflater_advance(struct inflater *inflater, const struct cursor *read)
{
    inflater->consumed = inflater->window.size - read->left;
}

ucs_status_t inflater_status(const struct inflater *inflater)
{
    return inflater->status;
}

uint32_t inflater_checksum(struct inflater *inflater, struct extent extent)
{
    uLong checksum = 0;

    inflater_start(inflater, extent);
    while (read_input(inflater))
        checksum = crc32(checksum, inflater->input, inflater->zlib.avail_in);
    inflater->zlib.avail_in = 0;
    return (uint32_t)checksum;
}
