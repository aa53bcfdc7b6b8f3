/* What the stdio wrappers count. Any thread may call these; errno is kept.
 *
 * glibc's headers inline putc_unlocked and its kin, which then move the buffer's pointers without
 * a call. So each counted call leaves marks at those pointers, and the next counts what lies
 * between the marks and the pointers, as one call a byte.
 */
#ifndef IOTREE_IO_PROBES_STDIO_STREAM_H
#define IOTREE_IO_PROBES_STDIO_STREAM_H

#include "io_probes/files/breakdown.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/threads.h"
#include "stats/schema/stdio.h"

#include <pthread.h>

/* Whether the real function locks its stream, or is one of the _unlocked kind. */
enum locking { UNLOCKED, LOCKING };

struct stream_call {
    struct stream *stream; /* NULL if the call is not counted */
    struct stream *other;  /* then, its entry if it is on a pipe, socket or device; else NULL */
    ptrdiff_t level;       /* of that, or for a seek: stream_level as the call began */
    off_t offset;          /* for a seek: the descriptor's position, as the stream had it */
    uint64_t stamp;
    uint64_t start; /* 0 if the call is not timed */
    bool is_locked;
    struct _pthread_cleanup_buffer unlock_if_cancelled;
};

/* The slow halves of the inline functions below. */
struct stream *stream_find(FILE *file, enum locking locking);
void stream_lock(struct stream_call *call);
void stream_unlock(struct stream_call *call);
void stream_count_inlined(struct stream *stream);
void stream_count_timed(const struct stream_call *call, enum direction direction, uint64_t calls,
                        uint64_t bytes);

/* Where the next byte will be read or written. It costs a system call. */
uint64_t stream_tell(FILE *file);

/* The buffer is about to be written out, at a position that another process may have moved. */
void stream_place_buffered(const struct stream_call *call);

/* The FILE is about to be closed: its entry and its descriptor's are given up. */
void stream_release(FILE *file);

/* How far streams_settle may go for a stream that another thread could be using. */
enum patience {
    WAIT_FOR_LOCKS,
    SKIP_LOCKED,
    TAKE_NO_LOCK /* for a signal handler */
};

/* Counts the inlined calls on every stream, before libc empties or drops their buffers. */
void streams_settle(enum patience patience);

/* Only the counting of that, which takes no system call. It is for a process with one thread. */
void streams_count_inlined(void);

/* At exit, which is about to do the same when nothing more can be counted: writes out the streams
 * of fopencookie, whose functions may make calls that we count. */
void streams_flush_cookies(void);

/* In a forked child: what lies in the buffers is the parent's to count. */
void streams_forked(void);

HOT_INLINE bool stream_needs_lock(const FILE *file, enum locking locking)
{
    return locking == LOCKING && !is_single_threaded() && !(file->_flags & _IO_USER_LOCK);
}

HOT_INLINE bool stream_has_moved(const struct stream *stream, const FILE *file)
{
    return file->_IO_write_ptr != stream->write_mark || file->_IO_read_ptr != stream->read_mark;
}

HOT_INLINE void stream_set_marks(struct stream *stream, const FILE *file)
{
    stream->write_mark = file->_IO_write_ptr;
    stream->read_mark = file->_IO_read_ptr;
}

/* What the buffer holds to be read, less what it holds to be written. In either direction, a call
 * has the kernel move its own bytes and as many more as the level rises. */
HOT_INLINE ptrdiff_t stream_level(const FILE *file)
{
    return (LOAD(file->_IO_read_end) - LOAD(file->_IO_read_ptr)) -
           (LOAD(file->_IO_write_ptr) - LOAD(file->_IO_write_base));
}

/* Ends a call on a stream that is no file, whose bytes only the ledger wants. */
HOT_INLINE void stream_end_other(const struct stream_call *call, const FILE *file,
                                 enum direction direction, uint64_t bytes)
{
    ptrdiff_t moved = call->other ? (ptrdiff_t)bytes + stream_level(file) - call->level : 0;

    if (UNLIKELY(moved > 0))
        ledger_add_other(direction, (uint64_t)moved);
}

/* True if the call is counted. The stream then stays locked until the call's end, so that the
 * pointers move for one call at a time. */
HOT_INLINE bool stream_call_begin(struct stream_call *call, FILE *file, enum locking locking)
{
    struct stream *stream = LIKELY(file) ? &descriptor_at(file->_fileno)->stream : NULL;

    call->stamp = current_stamp();
    if (UNLIKELY(!stream || FOLLOW(stream->stamp) != call->stamp || LOAD(stream->file) != file)) {
        stream = stream_find(file, locking);
        call->stamp = current_stamp();
    }

    call->stream = stream && stream->node ? stream : NULL;
    call->start = 0;
    if (!call->stream) {
        call->other = stream;
        call->level = stream ? stream_level(file) : 0;
        return false;
    }

    call->is_locked = stream_needs_lock(file, locking);
    if (call->is_locked)
        stream_lock(call);
    if (UNLIKELY(stream_has_moved(stream, file)))
        stream_count_inlined(stream);
    return true;
}

/* Only a call that may reach the kernel reads the clock. */
HOT_INLINE void stream_time_unless(struct stream_call *call, bool buffer_absorbs_it)
{
    if (UNLIKELY(!buffer_absorbs_it))
        call->start = clock_ticks();
}

HOT_INLINE bool stream_can_absorb(const FILE *file, enum direction direction, size_t bytes)
{
    ptrdiff_t room = direction == IO_READ ? file->_IO_read_end - file->_IO_read_ptr
                                          : file->_IO_write_end - file->_IO_write_ptr;

    return room >= 0 && (size_t)room >= bytes;
}

/* Begins a call that will move up to `bytes`. */
HOT_INLINE void stream_transfer_begin(struct stream_call *call, FILE *file, enum locking locking,
                                      enum direction direction, size_t bytes)
{
    if (stream_call_begin(call, file, locking))
        stream_time_unless(call, stream_can_absorb(file, direction, bytes));
}

/* The stream's position has moved already. */
HOT_INLINE void stream_add_counts(const struct stats_update *update, const struct stream *stream,
                                  enum direction direction, uint64_t calls, uint64_t bytes)
{
    int64_t position = (int64_t)stream->position;

    stats_add(update, BY_DIRECTION(direction, STDIO_READS_AT, STDIO_WRITES_AT), calls);
    stats_add(update, BY_DIRECTION(direction, STDIO_BYTES_READ_AT, STDIO_BYTES_WRITTEN_AT), bytes);
    if (LIKELY(bytes && position > 0))
        stats_max(update,
                  BY_DIRECTION(direction, STDIO_MAX_BYTE_READ_AT, STDIO_MAX_BYTE_WRITTEN_AT),
                  (uint64_t)position - 1);
}

/* `start` and `end` are 0 if the call was not timed. */
HOT_INLINE void stream_add(struct stream *stream, uint64_t stamp, enum direction direction,
                           uint64_t calls, uint64_t bytes, uint64_t start, uint64_t end)
{
    struct stats_update update;

    stream->position += bytes;
    if (direction == IO_READ && UNLIKELY(stream->pushed_back)) {
        uint32_t again = bytes < stream->pushed_back ? (uint32_t)bytes : stream->pushed_back;

        stream->pushed_back -= again;
        bytes -= again;
    }

    if (!record_update_begin(&update, stream->node, stamp))
        return;

    stream_add_counts(&update, stream, direction, calls, bytes);
    if (!start && !update.shard->links[LINK_HEATMAP])
        start = end = clock_ticks();
    if (start)
        breakdown_add_heat(&update, LAYER_STDIO, direction, bytes, start, end);
    else
        breakdown_add_untimed_heat(&update, direction, bytes);
    record_update_end(&update);
}

/* These bytes will be read again, and are not to count again. */
static inline void stream_push_back(struct stream *stream, uint32_t bytes)
{
    stream->pushed_back += bytes;
    stream->position -= bytes;
}

/* Ends a counted call that has nothing more to add. */
HOT_INLINE void stream_call_leave(struct stream_call *call, const FILE *file)
{
    stream_set_marks(call->stream, file);
    if (call->is_locked)
        stream_unlock(call);
}

HOT_INLINE void stream_call_end(struct stream_call *call, const FILE *file,
                                enum direction direction, uint64_t calls, uint64_t bytes)
{
    if (!call->stream) {
        stream_end_other(call, file, direction, bytes);
        return;
    }

    if (UNLIKELY(call->start))
        stream_count_timed(call, direction, calls, bytes);
    else if (LIKELY(bytes))
        stream_add(call->stream, call->stamp, direction, calls, bytes, 0, 0);
    stream_call_leave(call, file);
}

/* Ends a call that counts as one if it moved anything. */
HOT_INLINE void stream_transfer_end(struct stream_call *call, const FILE *file,
                                    enum direction direction, uint64_t bytes)
{
    stream_call_end(call, file, direction, bytes != 0, bytes);
}

#endif
