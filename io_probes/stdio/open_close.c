/* The calls that make and end a stream, and that lend its descriptor. */
#include "io_probes/calls/count.h"
#include "io_probes/interpose.h"
#include "io_probes/lustre/layout.h"
#include "io_probes/stdio/stream.h"

#include <fcntl.h>
#include <string.h>

enum origin { BY_NAME, FROM_DESCRIPTOR };

/* The stream will move the descriptor's position, by calls that we don't see. */
static void distrust_position(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);

    if (descriptor_is_known(descriptor))
        STORE(LOAD(descriptor->description)->epoch, ASK_THE_KERNEL);
}

static void enter(FILE *file, struct stats_node *node, const char *mode, enum origin origin)
{
    struct stream *stream = descriptor_stream(file->_fileno, file);
    bool starts_at_zero = origin == BY_NAME && mode[0] != 'a';

    if (!stream)
        return;

    stream->node = node;
    stream->position = node && !starts_at_zero ? stream_tell(file) : 0;
    stream->epoch = starts_at_zero ? LOAD(sharing_epoch) : ASK_THE_KERNEL;
    stream->pushed_back = 0;
    stream->has_own_charset = strchr(mode, ',') != NULL;
    stream_set_marks(stream, file);
    PUBLISH(stream->stamp, current_stamp());
}

/* Without a `path`, the descriptor tells the file. */
static FILE *opened(uint64_t start, FILE *file, const char *path, const char *mode,
                    enum origin origin)
{
    uint64_t end = call_end(start);
    struct stats_update update;

    if (!file && path)
        breakdown_count_by_name(CALL_OPEN, start, AT_FDCWD, path, errno);
    if (!file)
        return file;
    if (origin == BY_NAME)
        descriptor_forget(file->_fileno);

    struct stats_lane *lane = runtime_enter();
    if (!lane)
        return file;

    struct stats_node *node = path
                                  ? record_of_path(lane, LAYER_STDIO, AT_FDCWD, path, file->_fileno)
                                  : record_of_descriptor(lane, LAYER_STDIO, file->_fileno);

    if (is_record(node) && stats_update_begin(&update, lane, node)) {
        stats_add(&update, STDIO_OPENS_AT, 1);
        stats_add(&update, STDIO_FDOPENS_AT, origin == FROM_DESCRIPTOR);
        record_span(&update, BUSY_OTHERWISE, STDIO_F_META_TIME_AT, STDIO_F_OPEN_START_TIMESTAMP_AT,
                    STDIO_F_OPEN_END_TIMESTAMP_AT, start, end);
        if (origin == BY_NAME)
            breakdown_add_call(&update, CALL_OPEN, start, end);
    }
    stats_lane_leave(lane);

    distrust_position(file->_fileno);
    if (node != RECORD_MISSED)
        enter(file, node, mode, origin);
    return file;
}

/* Counts its last inlined calls, and gives its record if it was ever used. */
static struct stats_node *let_go(FILE *file)
{
    const struct stream *first = file ? &descriptor_at(file->_fileno)->stream : NULL;
    struct stats_node *node = NULL;
    struct stream_call call;
    bool is_worth_naming = first && LOAD(first->file) &&
                           (FOLLOW(first->stamp) == current_stamp() || FOLLOW(first->next) ||
                            stream_has_moved(first, file));

    if (is_worth_naming && stream_call_begin(&call, file, LOCKING)) {
        node = call.stream->node;
        stream_place_buffered(&call);
        stream_call_leave(&call, file);
        lustre_before_close(node, call.stamp, file->_fileno);
    }

    /* What was read ahead is dropped, and what was held for a pipe goes out now. */
    if (node && stream_level(file) > 0)
        ledger_add(LEDGER_OTHER_READ, (uint64_t)stream_level(file));
    else if (!node && is_worth_naming && call.other)
        ledger_add_other(IO_WRITE, (uint64_t)MAX(-call.level, 0));
    stream_release(file);
    return node;
}

#define OPEN(name)                                                            \
    INTERPOSE(FILE *, name, (const char *path, const char *mode))             \
    {                                                                         \
        uint64_t start = record_clock();                                      \
                                                                              \
        return opened(start, COUNTED(name)(path, mode), path, mode, BY_NAME); \
    }

#define REOPEN(name)                                                                \
    INTERPOSE(FILE *, name, (const char *path, const char *mode, FILE *file))       \
    {                                                                               \
        let_go(file);                                                               \
                                                                                    \
        uint64_t start = record_clock();                                            \
        return opened(start, COUNTED(name)(path, mode, file), path, mode, BY_NAME); \
    }

#define TEMPORARY(name)                                             \
    INTERPOSE(FILE *, name, (void))                                 \
    {                                                               \
        uint64_t start = record_clock();                            \
                                                                    \
        return opened(start, COUNTED(name)(), NULL, "w+", BY_NAME); \
    }

OPEN(fopen)
OPEN(fopen64)
REOPEN(freopen)
REOPEN(freopen64)
TEMPORARY(tmpfile)
TEMPORARY(tmpfile64)

INTERPOSE(FILE *, fdopen, (int fd, const char *mode))
{
    uint64_t start = record_clock();

    return opened(start, COUNTED(fdopen)(fd, mode), NULL, mode, FROM_DESCRIPTOR);
}

static int close_with(int (*real_close)(FILE *), FILE *file)
{
    struct stats_node *node = let_go(file);
    uint64_t stamp = current_stamp();
    uint64_t start = node ? clock_ticks() : 0;
    int result = real_close(file);
    uint64_t end = node ? call_end(start) : 0;
    struct stats_update update;

    if (node && record_update_begin(&update, node, stamp)) {
        record_span(&update, BUSY_OTHERWISE, STDIO_F_META_TIME_AT, STDIO_F_CLOSE_START_TIMESTAMP_AT,
                    STDIO_F_CLOSE_END_TIMESTAMP_AT, start, end);
        breakdown_add_call(&update, CALL_CLOSE, start, end);
        stats_update_last(&update);
        record_update_end(&update);
    }
    return result;
}

#define CLOSE(name)                             \
    INTERPOSE(int, name, (FILE * file))         \
    {                                           \
        return close_with(COUNTED(name), file); \
    }

CLOSE(fclose)
CLOSE(pclose)
CLOSE(endmntent)

static int lent(const FILE *file, int fd)
{
    struct fd_call call = fd_call_begin(fd);
    struct stream *stream = &descriptor_at(fd)->stream;

    if (call.node && LOAD(stream->file) == file)
        STORE(stream->epoch, ASK_THE_KERNEL);
    posix_count_reopen(&call, POSIX_FILENOS_AT);
    return fd;
}

#define FILENO(name)                            \
    INTERPOSE(int, name, (FILE * file))         \
    {                                           \
        return lent(file, COUNTED(name)(file)); \
    }

FILENO(fileno)
FILENO(fileno_unlocked)
