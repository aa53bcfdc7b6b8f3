#include "joblog/darshan/inflate.h"

#include "joblog/darshan/decoder.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { INPUT_STEP = 64 << 10, OUTPUT_STEP = 128 << 10, ALWAYS_PLAUSIBLE = 16 << 20 };

struct inflater {
    int fd;
    bool swapped;
    uint8_t compression;
    ucs_status_t status;

    const struct decoder *decoder;
    void *state; /* the decoder's */
    struct decoder_step step;
    struct extent unread;
    uint64_t taken; /* of the region, by the decoder */
    uint64_t given;

    struct buffer window;
    size_t consumed; /* of the window */
    uint8_t input[DECODER_HISTORY + INPUT_STEP];
};

struct inflater *inflater_create(int fd, const struct log_header *header)
{
    struct inflater *inflater = calloc(1, sizeof *inflater);

    if (!inflater)
        return NULL;

    inflater->fd = fd;
    inflater->swapped = header->swapped;
    inflater->compression = header->compression;
    return inflater;
}

static void drop_decoder(struct inflater *inflater)
{
    if (inflater->state)
        inflater->decoder->destroy(inflater->state);
    inflater->state = NULL;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;

    drop_decoder(inflater);
    buffer_free(&inflater->window);
    free(inflater);
}

static ucs_status_t choose_decoder(struct inflater *inflater, uint64_t stored)
{
    const struct decoder *decoder = decoder_for(inflater->compression, stored);

    if (decoder != inflater->decoder)
        drop_decoder(inflater);

    inflater->decoder = decoder;
    if (!decoder)
        return UCS_ERR_UNSUPPORTED;
    if (!inflater->state)
        inflater->state = decoder->create();
    return inflater->state ? UCS_OK : UCS_ERR_NO_MEMORY;
}

void inflater_start(struct inflater *inflater, struct extent extent)
{
    uint8_t *start = inflater->input + DECODER_HISTORY;

    inflater->status = choose_decoder(inflater, extent.length);
    inflater->step = (struct decoder_step){.in = start, .in_end = start, .at_boundary = true};
    inflater->unread = extent;
    inflater->taken = inflater->given = 0;
    inflater->window.size = inflater->consumed = 0;
}

/* Replaces input that is used up. False at the end of the region or the file, or on failure. */
static bool read_input(struct inflater *inflater)
{
    struct extent *unread = &inflater->unread;
    struct decoder_step *step = &inflater->step;
    size_t size = unread->length < INPUT_STEP ? unread->length : INPUT_STEP;

    if (size == 0 || unread->offset > INT64_MAX - INPUT_STEP)
        return false;

    memmove(inflater->input, step->in_end - DECODER_HISTORY, DECODER_HISTORY);
    step->in = step->in_end = inflater->input + DECODER_HISTORY;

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
    struct decoder_step *step = &inflater->step;
    const uint8_t *in = step->in;
    uint8_t *out = (uint8_t *)buffer_reserve(&inflater->window, OUTPUT_STEP);

    if (!out) {
        inflater->status = UCS_ERR_NO_MEMORY;
        return 0;
    }

    step->out = out;
    step->out_end = out + OUTPUT_STEP;
    inflater->status = inflater->decoder->step(inflater->state, step);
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
    const struct decoder_step *step = &inflater->step;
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

struct cursor inflater_peek(struct inflater *inflater, size_t wanted)
{
    const struct buffer *window = &inflater->window;
    struct cursor next = {.swapped = inflater->swapped};

    while (window->size - inflater->consumed < wanted && inflater->status == UCS_OK) {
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
    const struct decoder_step *step = &inflater->step;
    uLong checksum = 0;

    inflater_start(inflater, extent);
    while (read_input(inflater))
        checksum = crc32(checksum, step->in, (uInt)(step->in_end - step->in));
    return (uint32_t)checksum;
}
