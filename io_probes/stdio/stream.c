#include "io_probes/stdio/stream.h"

#include "base/glibc.h"
#include "base/syscall.h"
#include "io_probes/threads.h"

#include <errno.h>
#include <sys/stat.h>

/* Bits of a FILE's _flags that glibc's headers no longer show, though its ABI keeps them. */
enum { IN_BACKUP = 0x100, PUTTING = 0x800, APPENDING = 0x1000, ON_DESCRIPTOR = 0x2000 };

/* What a stream of fopencookie has in place of a descriptor. */
enum { COOKIE_NUMBER = -2 };

/* The older form of pthread_cleanup_push, which needs neither setjmp nor an unwinder. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

/* libc's list of open streams. */
FILE *_IO_iter_begin(void);
void _IO_list_lock(void);
void _IO_list_unlock(void);

static void unlock_file(void *file)
{
    funlockfile(file);
}

static __typeof__(&_pthread_cleanup_pop) cleanup_pop(void)
{
    return LIBPTHREAD(_pthread_cleanup_pop);
}

/* Both functions are found first, since that may wait for a thread that wants the stream. */
void stream_lock(struct stream_call *call)
{
    __typeof__(&_pthread_cleanup_push) cleanup_push = LIBPTHREAD(_pthread_cleanup_push);

    cleanup_pop();
    flockfile(call->stream->file);
    cleanup_push(&call->unlock_if_cancelled, unlock_file, call->stream->file);
}

void stream_unlock(struct stream_call *call)
{
    cleanup_pop()(&call->unlock_if_cancelled, true);
}

static int64_t tell_wide(FILE *file)
{
    int program_errno = errno;
    int64_t position = ftello(file);

    errno = program_errno;
    return position;
}

/* Unlike ftello, it leaves the descriptor's position and the stream's idea of it as they are. */
static int64_t tell_narrow(const FILE *file)
{
    bool is_putting = file->_flags & PUTTING;

    if (is_putting && (file->_flags & APPENDING)) {
        struct stat status = {0};

        SYSCALL(fstat, file->_fileno, &status);
        return status.st_size + (file->_IO_write_ptr - file->_IO_write_base);
    }

    int64_t kernel = SYSCALL(lseek, file->_fileno, 0, SEEK_CUR);

    if (file->_IO_write_ptr > file->_IO_write_base)
        return kernel + (file->_IO_write_ptr - file->_IO_read_end);
    if (file->_flags & IN_BACKUP)
        kernel -= file->_IO_save_end - file->_IO_save_base;
    return kernel - (file->_IO_read_end - file->_IO_read_ptr);
}

uint64_t stream_tell(FILE *file)
{
    int64_t position = file->_mode > 0 ? tell_wide(file) : tell_narrow(file);

    return position > 0 ? (uint64_t)position : 0;
}

static void place_before(struct stream *stream, uint64_t bytes)
{
    uint64_t position = stream_tell(stream->file);

    stream->position = position > bytes ? position - bytes : 0;
}

static enum direction current_direction(const FILE *file)
{
    return file->_flags & PUTTING ? IO_WRITE : IO_READ;
}

/* A mark outside the part of the buffer in use was left before a call that we don't see. */
static uint64_t inlined_bytes(const struct stream *stream)
{
    const FILE *file = stream->file;
    enum direction direction = current_direction(file);
    const char *base = BY_DIRECTION(direction, file->_IO_read_base, file->_IO_write_base);
    const char *mark = BY_DIRECTION(direction, stream->read_mark, stream->write_mark);
    const char *now = BY_DIRECTION(direction, file->_IO_read_ptr, file->_IO_write_ptr);

    return file->_mode <= 0 && mark && base <= mark && mark < now ? (uint64_t)(now - mark) : 0;
}

void stream_count_inlined(struct stream *stream)
{
    uint64_t bytes = inlined_bytes(stream);

    if (bytes)
        stream_add(stream, LOAD(stream->stamp), current_direction(stream->file), bytes, bytes, 0,
                   0);
    stream_set_marks(stream, stream->file);
}

void stream_count_timed(const struct stream_call *call, enum direction direction, uint64_t calls,
                        uint64_t bytes)
{
    uint64_t end = call_end(call->start);
    struct stream *stream = call->stream;
    struct stats_update update;

    if (bytes && stream->epoch != LOAD(sharing_epoch))
        place_before(stream, bytes);
    stream_add(stream, call->stamp, direction, calls, bytes, call->start, end);

    if (!record_update_begin(&update, stream->node, call->stamp))
        return;

    breakdown_add_transfer(&update, direction, bytes, call->start, end);
    if (direction == IO_READ) {
        record_add_reread(&update, STDIO_BYTES_READ_AT, STDIO_MAX_BYTE_READ_AT,
                          STDIO_REREAD_TIME_AT, ticks_between(call->start, end));
        record_span(&update, BUSY_READING, STDIO_F_READ_TIME_AT, STDIO_F_READ_START_TIMESTAMP_AT,
                    STDIO_F_READ_END_TIMESTAMP_AT, call->start, end);
    } else {
        record_span(&update, BUSY_WRITING, STDIO_F_WRITE_TIME_AT, STDIO_F_WRITE_START_TIMESTAMP_AT,
                    STDIO_F_WRITE_END_TIMESTAMP_AT, call->start, end);
    }
    record_update_end(&update);
}

static bool has_output(const FILE *file)
{
    return file->_mode <= 0 && file->_IO_write_ptr > file->_IO_write_base;
}

static bool may_land_elsewhere(const struct stream *stream, const FILE *file)
{
    return stream->epoch != LOAD(sharing_epoch) && has_output(file);
}

void stream_place_buffered(const struct stream_call *call)
{
    struct stream *stream = call->stream;
    struct stats_update update;

    if (!may_land_elsewhere(stream, stream->file))
        return;

    stream->position = stream_tell(stream->file);
    if (stream->position && record_update_begin(&update, stream->node, call->stamp)) {
        stats_max(&update, STDIO_MAX_BYTE_WRITTEN_AT, stream->position - 1);
        record_update_end(&update);
    }
}

/* For a stream that we didn't see opened, or whose descriptor has a new meaning. */
static bool adopt(struct stream *stream)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return false;

    struct stats_node *node = record_of_descriptor(lane, LAYER_STDIO, stream->file->_fileno);

    stats_lane_leave(lane);
    if (node == RECORD_MISSED)
        return false;

    if (node)
        place_before(stream, inlined_bytes(stream));
    stream->node = node;
    stream->epoch = ASK_THE_KERNEL;
    PUBLISH(stream->stamp, current_stamp());
    return true;
}

static bool is_on_descriptor(const FILE *file)
{
    return file && (file->_flags & ON_DESCRIPTOR) && file->_fileno >= 0;
}

struct stream *stream_find(FILE *file, enum locking locking)
{
    if (!is_on_descriptor(file) || !runtime_start())
        return NULL;

    struct stream *stream = descriptor_stream(file->_fileno, file);

    if (!stream)
        spool_count_missed();
    if (!stream || FOLLOW(stream->stamp) == current_stamp())
        return stream;

    bool locks = stream_needs_lock(file, locking);

    if (locks)
        flockfile(file);
    if (FOLLOW(stream->stamp) != current_stamp() && !adopt(stream))
        stream = NULL;
    if (locks)
        funlockfile(file);
    return stream;
}

/* The entry that a FILE has already, from this process or its parent; or NULL. */
static struct stream *entry_of(const FILE *file)
{
    struct stream *stream = is_on_descriptor(file) ? &descriptor_at(file->_fileno)->stream : NULL;

    while (stream && LOAD(stream->file) != file)
        stream = FOLLOW(stream->next);
    return stream;
}

void stream_release(FILE *file)
{
    struct stream *stream = entry_of(file);

    if (!is_on_descriptor(file) || runtime_in_vfork_child())
        return;

    descriptor_forget(file->_fileno);
    if (stream) {
        stream->node = NULL;
        stream->read_mark = stream->write_mark = NULL;
        stream->pushed_back = stream->longest_print = 0;
        stream->has_own_charset = false;
        PUBLISH(stream->file, NULL);
    }
}

static void settle(FILE *file, enum patience patience)
{
    const struct stream *stream = entry_of(file);
    bool locks = patience != TAKE_NO_LOCK && stream_needs_lock(file, LOCKING);
    struct stream_call call;

    if (!stream || !stream->node)
        return;
    if (!stream_has_moved(stream, file) &&
        !(FOLLOW(stream->stamp) == current_stamp() && may_land_elsewhere(stream, file)))
        return;

    if (locks && patience == WAIT_FOR_LOCKS)
        flockfile(file);
    else if (locks && ftrylockfile(file) != 0)
        return;

    if (stream_call_begin(&call, file, UNLOCKED))
        stream_place_buffered(&call);
    if (locks)
        funlockfile(file);
}

void streams_settle(enum patience patience)
{
    if (runtime_in_vfork_child())
        return;

    if (patience == TAKE_NO_LOCK && !is_single_threaded()) {
        /* Another thread may be freeing any other. */
        settle(stdin, patience);
        settle(stdout, patience);
        return;
    }

    if (!is_single_threaded())
        _IO_list_lock();
    for (FILE *file = _IO_iter_begin(); file; file = file->_chain)
        settle(file, patience);
    if (!is_single_threaded())
        _IO_list_unlock();
}

void streams_count_inlined(void)
{
    for (FILE *file = _IO_iter_begin(); file; file = file->_chain) {
        const struct stream *stream = file->_IO_buf_base ? entry_of(file) : NULL;
        struct stream_call call;

        if (stream && stream->node && stream_has_moved(stream, file))
            stream_call_begin(&call, file, UNLOCKED);
    }
}

/* The streams before the last of them go too, so that all are written in exit's own order. */
void streams_flush_cookies(void)
{
    const FILE *last = NULL;

    _IO_list_lock();
    for (FILE *file = _IO_iter_begin(); file; file = file->_chain)
        if (file->_fileno == COOKIE_NUMBER && has_output(file))
            last = file;

    for (FILE *file = _IO_iter_begin(); last && file; file = file == last ? NULL : file->_chain) {
        if (ftrylockfile(file) != 0)
            continue;
        if (has_output(file))
            __overflow(file, EOF);
        funlockfile(file);
    }
    _IO_list_unlock();
}

void streams_forked(void)
{
    for (FILE *file = _IO_iter_begin(); file; file = file->_chain) {
        struct stream *stream = entry_of(file);

        if (stream)
            stream_set_marks(stream, file);
    }
}
