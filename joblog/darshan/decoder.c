#include "joblog/darshan/decoder.h"

#include "joblog/darshan/header.h"

#include <bzlib.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

enum { ZLIB_RATIO = 500, BZIP2_RATIO = 5000, WORTH_LOADING_ISAL = 128 << 10 };

/* Sets the member of `table` that has the function's name; false if the library lacks it. */
#define RESOLVE(table, library, function) \
    ((table).function = (__typeof__((table).function))dlsym(library, #function))

static void *plain_create(void)
{
    return malloc(1);
}

static ucs_status_t plain_step(void *state, struct decoder_step *step)
{
    size_t held = (size_t)(step->in_end - step->in);
    size_t room = (size_t)(step->out_end - step->out);
    size_t size = held < room ? held : room;

    (void)state;
    step->out = mempcpy(step->out, step->in, size);
    step->in += size;
    return UCS_OK;
}

static void *zlib_create(void)
{
    z_stream *stream = calloc(1, sizeof *stream);

    if (stream && inflateInit(stream) == Z_OK)
        return stream;

    free(stream);
    return NULL;
}

static void zlib_destroy(void *stream)
{
    inflateEnd(stream);
    free(stream);
}

static ucs_status_t zlib_step(void *state, struct decoder_step *step)
{
    z_stream *stream = state;

    if (step->at_boundary)
        inflateReset(stream);

    stream->next_in = step->in;
    stream->avail_in = (uInt)(step->in_end - step->in);
    stream->next_out = step->out;
    stream->avail_out = (uInt)(step->out_end - step->out);

    int result = inflate(stream, Z_NO_FLUSH);

    step->in = stream->next_in;
    step->out = stream->next_out;
    step->at_boundary = result == Z_STREAM_END;

    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return UCS_OK;
    return result == Z_MEM_ERROR ? UCS_ERR_NO_MEMORY : UCS_ERR_INVALID_PARAM;
}

static struct {
    __typeof__(BZ2_bzDecompressInit) *BZ2_bzDecompressInit;
    __typeof__(BZ2_bzDecompress) *BZ2_bzDecompress;
    __typeof__(BZ2_bzDecompressEnd) *BZ2_bzDecompressEnd;
    bool is_loaded;
} bzip2;

static void bzip2_load(void)
{
    void *library = dlopen("libbz2.so.1", RTLD_NOW);

    bzip2.is_loaded = library && RESOLVE(bzip2, library, BZ2_bzDecompressInit) &&
                      RESOLVE(bzip2, library, BZ2_bzDecompress) &&
                      RESOLVE(bzip2, library, BZ2_bzDecompressEnd);
}

static void *bzip2_create(void)
{
    return calloc(1, sizeof(bz_stream));
}

/* Ending a stream that never began does nothing. */
static void bzip2_destroy(void *stream)
{
    bzip2.BZ2_bzDecompressEnd(stream);
    free(stream);
}

static ucs_status_t bzip2_step(void *state, struct decoder_step *step)
{
    bz_stream *stream = state;

    if (step->at_boundary) {
        bzip2.BZ2_bzDecompressEnd(stream);
        if (bzip2.BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
            return UCS_ERR_NO_MEMORY;
    }

    stream->next_in = (char *)step->in;
    stream->avail_in = (unsigned)(step->in_end - step->in);
    stream->next_out = (char *)step->out;
    stream->avail_out = (unsigned)(step->out_end - step->out);

    int result = bzip2.BZ2_bzDecompress(stream);

    step->in = (uint8_t *)stream->next_in;
    step->out = (uint8_t *)stream->next_out;
    step->at_boundary = result == BZ_STREAM_END;

    if (result == BZ_OK || result == BZ_STREAM_END)
        return UCS_OK;
    return result == BZ_MEM_ERROR ? UCS_ERR_NO_MEMORY : UCS_ERR_INVALID_PARAM;
}

/* ISA-L inflates several times faster than zlib. libdeflate would too, but needs a whole stream in
 * memory, and one stream can hold all of a log's records. */
#if __has_include(<isa-l/igzip_lib.h>)
#include <isa-l/igzip_lib.h>

static struct {
    __typeof__(isal_inflate_init) *isal_inflate_init;
    __typeof__(isal_inflate) *isal_inflate;
    bool is_loaded;
} isal;

static void isal_load(void)
{
    void *library = dlopen("libisal.so.2", RTLD_NOW);

    isal.is_loaded = library && RESOLVE(isal, library, isal_inflate_init) &&
                     RESOLVE(isal, library, isal_inflate);
}

static void *isal_create(void)
{
    return calloc(1, sizeof(struct inflate_state));
}

static ucs_status_t isal_step(void *state, struct decoder_step *step)
{
    struct inflate_state *stream = state;

    if (step->at_boundary) {
        isal.isal_inflate_init(stream);
        stream->crc_flag = ISAL_ZLIB;
    }

    stream->next_in = step->in;
    stream->avail_in = (uint32_t)(step->in_end - step->in);
    stream->next_out = step->out;
    stream->avail_out = (uint32_t)(step->out_end - step->out);

    int result = isal.isal_inflate(stream);

    step->in = stream->next_in;
    step->out = stream->next_out;
    step->at_boundary = stream->block_state == ISAL_BLOCK_FINISH;
    if (result != ISAL_DECOMP_OK)
        return UCS_ERR_INVALID_PARAM;

    /* It reads ahead, and may be holding the first bytes of the next stream. */
    if (step->at_boundary && stream->read_in_length > 0)
        step->in -= stream->read_in_length / 8;
    return UCS_OK;
}

static const struct decoder *isal_decoder(void)
{
    static const struct decoder decoder = {ZLIB_RATIO, isal_create, free, isal_step};
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, isal_load);
    return isal.is_loaded ? &decoder : NULL;
}
#else
static const struct decoder *isal_decoder(void)
{
    return NULL;
}
#endif

static const struct decoder *bzip2_decoder(void)
{
    static const struct decoder decoder = {BZIP2_RATIO, bzip2_create, bzip2_destroy, bzip2_step};
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, bzip2_load);
    return bzip2.is_loaded ? &decoder : NULL;
}

const struct decoder *decoder_for(uint8_t compression, uint64_t stored)
{
    static const struct decoder plain = {1, plain_create, free, plain_step};
    static const struct decoder zlib = {ZLIB_RATIO, zlib_create, zlib_destroy, zlib_step};

    if (compression == LOG_UNCOMPRESSED)
        return &plain;
    if (compression == LOG_BZIP2)
        return bzip2_decoder();

    const struct decoder *faster = stored >= WORTH_LOADING_ISAL ? isal_decoder() : NULL;

    return faster ? faster : &zlib;
}
