#include "joblog/write/deflate_bulk.h"

#if __has_include(<isa-l/igzip_lib.h>)
#include <dlfcn.h>
#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER; /* of `work` */
static __typeof__(isal_deflate_stateless_init) *start;
static __typeof__(isal_deflate_stateless) *compress;
static struct work {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
} * work;

static void load(void)
{
    void *library = dlopen("libisal.so.2", RTLD_NOW);

    if (library && (start = dlsym(library, "isal_deflate_stateless_init")) &&
        (compress = dlsym(library, "isal_deflate_stateless")))
        work = malloc(sizeof *work);
}

size_t deflate_bulk(const void *bytes, size_t size, void *out, size_t room)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    if (!work || size > UINT32_MAX || room > UINT32_MAX)
        return 0;

    struct isal_zstream *stream = &work->stream;

    pthread_mutex_lock(&guard);
    start(stream);
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)room;
    stream->end_of_stream = 1;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 1;
    stream->level_buf = work->tables;
    stream->level_buf_size = sizeof work->tables;

    size_t stored = compress(stream) == COMP_OK ? stream->total_out : 0;

    pthread_mutex_unlock(&guard);
    return stored;
}
#else
size_t deflate_bulk(const void *bytes, size_t size, void *out, size_t room)
{
    (void)bytes, (void)size, (void)out, (void)room;
    return 0;
}
#endif
