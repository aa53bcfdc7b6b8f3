#include "joblog/darshan/inflate.h"

#include <bzlib.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

enum { INPUT_STEP = 64 << 10, OUTPUT_STEP = 128 << 10, ALWAYS_PLAUSIBLE = 16 << 20 };

/* ISA-L reads ahead, so a step can give back this many bytes that an earlier step took. */
enum { HISTORY = 8 };

/* A step moves `in` and `out` on, and sets `at_boundary` if it leaves no stream unfinished. One
 * that begins `at_boundary` starts a stream. */
struct step {
    uint8_t *in;
    uint8_t *in_end;
    uint8_t *out;
    uint8_t *out_end;
    bool at_boundary;
};

/* One way in which a log's streams are stored. */
struct decoder {
    ucs_status_t (*step)(struct inflater *inflater, struct step *step);

    /* No real region of some size inflates to more times its stored size than this. */
    uint32_t most_ratio;
};

struct inflater {
    int fd;
    bool swapped;
    ucs_status_t status;

    const struct decoder *decoder;
    struct step step;
    struct extent unread;
    uint64_t taken; /* of the region, by the decoder */
    uint64_t given;

    struct buffer window;
    size_t consumed; /* of the window */
    bz_stream bzip2;

    /* These are set before they are read. Zeroing them would be a tenth of a small log's cost. */
    struct inflate_state zlib;
    uint8_t input[HISTORY + INPUT_STEP];
};

static ucs_status_t plain_step(struct inflater *inflater, struct step *step)
{
    size_t held = (size_t)(step->in_end - step->in);
    size_t room = (size_t)(step->out_end - step->out);
    size_t size = held < room ? held : room;

    (void)inflater;
    step->out = mempcpy(step->out, step->in, size);
    step->in += size;
    return UCS_OK;
}

static ucs_status_t zlib_step(struct inflater *inflater, struct step *step)
{
    struct inflate_state *stream = &inflater->zlib;

    if (step->at_boundary) {
        isal_inflate_init(stream);
        stream->crc_flag = ISAL_ZLIB;
    }

    stream->next_in = step->in;
    stream->avail_in = (uint32_t)(step->in_end - step->in);
    stream->next_out = step->out;
    stream->avail_out = (uint32_t)(step->out_end - step->out);

    int result = isal_inflate(stream);

    step->in = stream->next_in;
    step->out = stream->next_out;
    step->at_boundary = stream->block_state == ISAL_BLOCK_FINISH;
    if (result != ISAL_DECOMP_OK)
        return UCS_ERR_INVALID_PARAM;

    /* It may be holding the first bytes of the next stream. */
    if (step->at_boundary && stream->read_in_length > 0)
        step->in -= stream->read_in_length / 8;
    return UCS_OK;
}

static ucs_status_t bzip2_step(struct inflater *inflater, struct step *step)
{
    bz_stream *stream = &inflater->bzip2;

    /* Ending a stream that never began does nothing. */
    if (step->at_boundary) {
        BZ2_bzDecompressEnd(stream);
        if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
            return UCS_ERR_NO_MEMORY;
    }

    stream->next_in = (char *)step->in;
    stream->avail_in = (unsigned)(step->in_end - step->in);
    stream->next_out = (char *)step->out;
    stream->avail_out = (unsigned)(step->out_end - step->out);

    int result = BZ2_bzDecompress(stream);

    step->in = (uint8_t *)stream->next_in;
    step->out = (uint8_t *)stream->next_out;
    step->at_boundary = result == BZ_STREAM_END;

    if (result == BZ_OK || result == BZ_STREAM_END)
        return UCS_OK;
    return result == BZ_MEM_ERROR ? UCS_ERR_NO_MEMORY : UCS_ERR_INVALID_PARAM;
}

static const struct decoder decoders[] = {
    [LOG_ZLIB] = {zlib_step, 500},
    [LOG_BZIP2] = {bzip2_step, 5000},
    [LOG_UNCOMPRESSED] = {plain_step, 1},
};

struct inflater *inflater_create(int fd, const struct log_header *header)
{
    struct inflater *inflater = malloc(sizeof *inflater);

    if (!inflater)
        return NULL;

    memset(inflater, 0, offsetof(struct inflater, zlib));
    memset(inflater->input, 0, HISTORY);
    inflater->fd = fd;
    inflater->swapped = header->swapped;
    inflater->decoder = &decoders[header->compression];
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;

    BZ2_bzDecompressEnd(&inflater->bzip2);
    buffer_free(&inflater->window);
    free(inflater);
}

void inflater_start(struct inflater *inflater, struct extent extent)
{
    uint8_t *start = inflater->input + HISTORY;

    inflater->status = UCS_OK;
    inflater->step = (struct step){.in = start, .in_end = start, .at_boundary = true};
    inflater->unread = extent;
    inflater->taken = inflater->given = 0;
    inflater->window.size = inflater->consumed = 0;
}

/* Replaces input that is used up. False at the end of the region or the file, or on failure. */
static bool read_input(struct inflater *inflater)
{
    struct extent *unread = &inflater->unread;
    struct step *step = &inflater->step;
    size_t size = unread->length < INPUT_STEP ? unread->length : INPUT_STEP;

    if (size == 0 || unread->offset > INT64_MAX - INPUT_STEP)
        return false;

    memmove(inflater->input, step->in_end - HISTORY, HISTORY);
    step->in = step->in_end = inflater->input + HISTORY;

    ssize_t got = pread(inflater->fd, step->in, size, (off_t)unread->offset);
    if (got < 0)
        inflater->status = UCS_ERR_IO_ERROR;
    if (got <= 0)
        return false;

    unread->offset += (uint64_t)got;
    unread->length -= (uint64_t)got;
    step->in_end += got;
    return true;
}

/* Gives how many bytes it added to the window. */
static size_t decode(struct inflater *inflater)
{
    struct step *step = &inflater->step;
    const uint8_t *in = step->in;
    uint8_t *out = (uint8_t *)buffer_reserve(&inflater->window, OUTPUT_STEP);

    if (!out) {
        inflater->status = UCS_ERR_NO_MEMORY;
        return 0;
    }

    step->out = out;
    step->out_end = out + OUTPUT_STEP;
    inflater->status = inflater->decoder->step(inflater, step);
    if (inflater->status != UCS_OK)
        return 0;

    size_t added = (size_t)(step->out - out);

    inflater->window.size += added;
    inflater->given += added;
    inflater->taken += (uint64_t)(step->in - in);
    if (inflater->given > ALWAYS_PLAUSIBLE + inflater->taken * inflater->decoder->most_ratio)
        inflater->status = UCS_ERR_EXCEEDS_LIMIT;
    return added;
}

/* False at the region's end, or on failure. A decoder can hold output after its last input. */
static bool inflate_more(struct inflater *inflater)
{
    const struct step *step = &inflater->step;
    bool has_input = step->in < step->in_end || read_input(inflater);
    size_t added = 0;

    if (inflater->status == UCS_OK && (has_input || !step->at_boundary))
        added = decode(inflater);
    if (inflater->status != UCS_OK)
        return false;
    if (has_input || added > 0 || step->in < step->in_end)
        return true;

    if (!step->at_boundary || inflater->unread.length > 0)
        inflater->status = UCS_ERR_MESSAGE_TRUNCATED;
    return false;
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

/* What is left of the window then needn't be moved again for each item that is read from it. */
static bool has_ended(const struct inflater *inflater)
{
    const struct step *step = &inflater->step;

    return inflater->unread.length == 0 && step->in == step->in_end && step->at_boundary;
}

struct cursor inflater_peek(struct inflater *inflater, size_t wanted)
{
    const struct buffer *window = &inflater->window;
    struct cursor next = {.swapped = inflater->swapped};

    while (window->size - inflater->consumed < wanted && inflater->status == UCS_OK &&
           !has_ended(inflater)) {
        drop_consumed(inflater);
        if (!inflate_more(inflater))
            break;
    }

    if (window->size > 0) {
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
    const struct step *step = &inflater->step;
    uint32_t checksum = 0;

    inflater_start(inflater, extent);
    while (read_input(inflater))
        checksum = crc32_gzip_refl(checksum, step->in, (uint64_t)(step->in_end - step->in));
    return checksum;
}
