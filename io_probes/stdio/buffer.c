/* Seeking, flushing, and the other calls that move a buffer's pointers without moving data. */
#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"

/* The kernel has counted what a stream read ahead, and a seek may pass over it. glibc also reads
 * from the start of the block that a seek leads into. */
static void note_passed_over(const struct stream_call *call, const FILE *file)
{
    ptrdiff_t passed = MAX(call->level, 0);

    if (file->_offset == call->offset)
        passed -= stream_level(file);
    else
        passed += file->_IO_read_ptr - file->_IO_read_base;
    ledger_add(LEDGER_OTHER_READ, (uint64_t)MAX(passed, 0));
}

/* `position` is where it leads, or negative if only the kernel knows. */
static int seek_end(struct stream_call *call, FILE *file, off_t position, int result)
{
    struct stats_update update;

    if (!call->stream)
        return result;

    uint64_t end = call_end(call->start);

    if (result == 0 && record_update_begin(&update, call->stream->node, call->stamp)) {
        stats_add(&update, STDIO_SEEKS_AT, 1);
        stats_add_busy_time(&update, STDIO_F_META_TIME_AT, &update.node->state[BUSY_OTHERWISE],
                            call->start, end);
        stacks_charge(&update, CALL_SEEK, 0, ticks_between(call->start, end));
        record_update_end(&update);

        call->stream->position = position >= 0 ? (uint64_t)position : stream_tell(file);
        call->stream->pushed_back = 0;
        note_passed_over(call, file);
    }
    stream_call_leave(call, file);
    return result;
}

static void seek_begin(struct stream_call *call, FILE *file)
{
    if (!stream_call_begin(call, file, LOCKING))
        return;

    stream_place_buffered(call);
    call->level = stream_level(file);
    call->offset = file->_offset;
    stream_time_unless(call, false);
}

#define SEEK(name, position, parameters, arguments)                      \
    INTERPOSE(int, name, parameters)                                     \
    {                                                                    \
        struct stream_call call;                                         \
                                                                         \
        seek_begin(&call, file);                                         \
        return seek_end(&call, file, position, COUNTED(name) arguments); \
    }

#define FSEEK(name)                                                                       \
    SEEK(name, whence == SEEK_SET ? offset : -1, (FILE * file, off_t offset, int whence), \
         (file, offset, whence))
#define FSETPOS(name) SEEK(name, -1, (FILE * file, const void *place), (file, place))

FSEEK(fseek)
FSEEK(fseeko)
FSEEK(fseeko64)
FSETPOS(fsetpos)
FSETPOS(fsetpos64)

INTERPOSE(void, rewind, (FILE * file))
{
    struct stream_call call;

    seek_begin(&call, file);
    COUNTED(rewind)(file);
    seek_end(&call, file, 0, 0);
}

/* The second pass finds the buffers empty, and moves the marks there. */
static int flush_all(int (*real_flush)(FILE *))
{
    streams_settle(WAIT_FOR_LOCKS);

    int result = real_flush(NULL);

    streams_settle(WAIT_FOR_LOCKS);
    return result;
}

static int flush(int (*real_flush)(FILE *), FILE *file, enum locking locking)
{
    struct stream_call call;
    struct stats_update update;

    if (!file)
        return flush_all(real_flush);
    if (!stream_call_begin(&call, file, locking)) {
        int result = real_flush(file);

        stream_end_other(&call, file, IO_WRITE, 0);
        return result;
    }

    stream_place_buffered(&call);
    stream_time_unless(&call, file->_mode <= 0 && file->_IO_write_ptr == file->_IO_write_base);

    int result = real_flush(file);

    if (result == 0 && record_update_begin(&update, call.stream->node, call.stamp)) {
        stats_add(&update, STDIO_FLUSHES_AT, 1);
        record_update_end(&update);
    }
    stream_transfer_end(&call, file, IO_WRITE, 0);
    return result;
}

INTERPOSE(int, fflush, (FILE * file))
{
    return flush(COUNTED(fflush), file, LOCKING);
}

INTERPOSE(int, fflush_unlocked, (FILE * file))
{
    return flush(COUNTED(fflush_unlocked), file, UNLOCKED);
}

/* glibc's closes nothing: it flushes every stream and takes its buffer away. */
INTERPOSE(int, fcloseall, (void))
{
    streams_settle(SKIP_LOCKED);
    return COUNTED(fcloseall)();
}

/* Of a stream that has no buffer yet there is nothing to count, and no need to name it. */
#define RESETS_BUFFER(name, locking, parameters, arguments)                              \
    INTERPOSE(int, name, parameters)                                                     \
    {                                                                                    \
        struct stream_call call;                                                         \
        bool is_counted = file->_IO_buf_base && stream_call_begin(&call, file, locking); \
        int result = COUNTED(name) arguments;                                            \
                                                                                         \
        if (is_counted)                                                                  \
            stream_call_leave(&call, file);                                              \
        return result;                                                                   \
    }

/* All but the first return nothing, and their callers ignore the register. */
RESETS_BUFFER(setvbuf, LOCKING, (FILE * file, char *buffer, int mode, size_t size),
              (file, buffer, mode, size))
RESETS_BUFFER(setbuf, LOCKING, (FILE * file, char *buffer), (file, buffer))
RESETS_BUFFER(setbuffer, LOCKING, (FILE * file, char *buffer, size_t size), (file, buffer, size))
RESETS_BUFFER(setlinebuf, LOCKING, (FILE * file), (file))
RESETS_BUFFER(__fpurge, UNLOCKED, (FILE * file), (file))
