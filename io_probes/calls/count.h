/* What a POSIX call counts as, whoever saw it: a wrapper in io_probes/posix/, or the tracer. Both
 * note the call's beginning, let it be made, and pass on its result.
 *
 * This file has the calls that move bytes, and the parts that all calls share. The other files of
 * the folder have a family of calls each, and system_call.h leads to them from a call's number.
 * Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_COUNT_H
#define IOTREE_IO_PROBES_CALLS_COUNT_H

#include "io_probes/files/breakdown.h"
#include "io_probes/kernel/ledger.h"
#include "io_probes/threads.h"
#include "stats/schema/posix.h"

#include <errno.h>
#include <sys/types.h>
#include <sys/uio.h>

enum { MEMORY_ALIGNMENT = 8 };

/* As an offset: wherever the descriptor's position is. */
enum { AT_POSITION = -1 };

/* The words of a shard's state. The first two are one more than where the last read and the last
 * write ended, and the third one more than the last direction; 0 is none yet. */
enum { LAST_DIRECTION = 2 };

/* A call on a descriptor, as it began: another thread may close the descriptor meanwhile. */
struct fd_call {
    struct stats_node *node; /* NULL if the call is not counted */
    struct description *description;
    uint64_t stamp;
    uint64_t start;
    int fd;
};

/* A read or write that has ended. */
struct access {
    uint64_t offset;
    uint64_t bytes;
    uint64_t end;
    uintptr_t addresses; /* of its buffers, ORed together */
};

HOT_INLINE struct fd_call fd_call_begin(int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);
    struct fd_call call = {.stamp = current_stamp(), .fd = fd};

    if (LIKELY(FOLLOW(descriptor->stamp) == call.stamp)) {
        call.node = LOAD(descriptor->node);
    } else {
        call.node = record_adopt(fd);
        call.stamp = current_stamp();
        descriptor = descriptor_at(fd);
    }

    call.description = LOAD(descriptor->description);
    if (call.node)
        call.start = clock_ticks();
    return call;
}

/* Where a transfer that has just ended began: by the kernel's position, or by the file's size. */
uint64_t posix_offset_by_position(int fd, uint64_t bytes);
uint64_t posix_offset_by_size(int fd, uint64_t bytes);

HOT_INLINE uint64_t posix_offset(const struct fd_call *call, enum direction direction, off_t offset,
                                 uint64_t bytes)
{
    struct description *description = call->description;

    if (offset != AT_POSITION)
        return direction == IO_WRITE && UNLIKELY(LOAD(description->appends))
                   ? posix_offset_by_size(call->fd, bytes)
                   : (uint64_t)offset;

    if (UNLIKELY(LOAD(description->epoch) != LOAD(sharing_epoch)))
        return posix_offset_by_position(call->fd, bytes);
    if (is_single_threaded())
        return cpu_local_fetch_add(&description->position, bytes);
    return __atomic_fetch_add(&description->position, bytes, __ATOMIC_RELAXED);
}

HOT_INLINE void posix_note_alignments(const struct stats_update *update)
{
    stats_set(update, POSIX_MEM_ALIGNMENT_AT, MEMORY_ALIGNMENT);
    stats_set(update, POSIX_FILE_ALIGNMENT_AT, update->node->state[RECORD_ALIGNMENT]);
}

HOT_INLINE void posix_add_pattern(const struct stats_update *update, enum direction direction,
                                  const struct access *access)
{
    uint64_t *state = update->shard->state;
    uint64_t last_end = state[direction] - 1;

    if (access->offset >= last_end) {
        stats_add(update, BY_DIRECTION(direction, POSIX_SEQ_READS_AT, POSIX_SEQ_WRITES_AT), 1);
        if (access->offset == last_end)
            stats_add(update,
                      BY_DIRECTION(direction, POSIX_CONSEC_READS_AT, POSIX_CONSEC_WRITES_AT), 1);
        else
            stats_top4(update, POSIX_STRIDE1_STRIDE_AT, access->offset - last_end);
    } else if (UNLIKELY(last_end - access->offset <= LONGEST_STEP_BACK)) {
        stats_add(update,
                  BY_DIRECTION(direction, POSIX_STEP_BACK_READS_AT, POSIX_STEP_BACK_WRITES_AT), 1);
    }
    state[direction] = access->offset + access->bytes + 1;

    if (state[LAST_DIRECTION] != direction + 1U) {
        if (state[LAST_DIRECTION])
            stats_add(update, POSIX_RW_SWITCHES_AT, 1);
        else
            posix_note_alignments(update);
        state[LAST_DIRECTION] = direction + 1U;
    }
}

HOT_INLINE void posix_add_size(const struct stats_update *update, enum direction direction,
                               const struct access *access)
{
    uint64_t alignment = update->node->state[RECORD_ALIGNMENT];
    bool is_power_of_two = (alignment & (alignment - 1)) == 0;

    stats_add(update, BY_DIRECTION(direction, POSIX_READS_AT, POSIX_WRITES_AT), 1);
    stats_add(update, BY_DIRECTION(direction, POSIX_BYTES_READ_AT, POSIX_BYTES_WRITTEN_AT),
              access->bytes);
    stats_add_after(update,
                    BY_DIRECTION(direction, POSIX_SIZE_READ_0_100_AT, POSIX_SIZE_WRITE_0_100_AT),
                    size_bin(access->bytes), 1);

    if (LIKELY(access->bytes)) {
        stats_top4(update, POSIX_ACCESS1_ACCESS_AT, access->bytes);
        stats_max(update,
                  BY_DIRECTION(direction, POSIX_MAX_BYTE_READ_AT, POSIX_MAX_BYTE_WRITTEN_AT),
                  access->offset + access->bytes - 1);
    }

    if (access->addresses % MEMORY_ALIGNMENT)
        stats_add(update, POSIX_MEM_NOT_ALIGNED_AT, 1);
    if (LIKELY(is_power_of_two) ? access->offset & (alignment - 1) : access->offset % alignment)
        stats_add(update, POSIX_FILE_NOT_ALIGNED_AT, 1);
}

HOT_INLINE void posix_add_span(const struct stats_update *update, enum direction direction,
                               uint64_t start, const struct access *access)
{
    if (direction == IO_READ)
        record_span(update, BUSY_READING, POSIX_F_READ_TIME_AT, POSIX_F_READ_START_TIMESTAMP_AT,
                    POSIX_F_READ_END_TIMESTAMP_AT, start, access->end);
    else
        record_span(update, BUSY_WRITING, POSIX_F_WRITE_TIME_AT, POSIX_F_WRITE_START_TIMESTAMP_AT,
                    POSIX_F_WRITE_END_TIMESTAMP_AT, start, access->end);

    /* Two processors' counters may differ by a few cycles. */
    if (UNLIKELY(access->end <= start))
        return;

    if (direction == IO_READ)
        record_add_reread(update, POSIX_BYTES_READ_AT, POSIX_MAX_BYTE_READ_AT, POSIX_REREAD_TIME_AT,
                          access->end - start);
    if (stats_max(update,
                  BY_DIRECTION(direction, POSIX_F_MAX_READ_TIME_AT, POSIX_F_MAX_WRITE_TIME_AT),
                  access->end - start))
        stats_set(
            update,
            BY_DIRECTION(direction, POSIX_MAX_READ_TIME_SIZE_AT, POSIX_MAX_WRITE_TIME_SIZE_AT),
            access->bytes);
}

HOT_INLINE void posix_add_access(const struct fd_call *call, enum direction direction,
                                 const struct access *access)
{
    struct stats_update update;

    if (!record_update_begin(&update, call->node, call->stamp))
        return;

    if (LIKELY(stats_update_reach(&update,
                                  BY_DIRECTION(direction, POSIX_READS_AT, POSIX_WRITES_AT)))) {
        posix_add_size(&update, direction, access);
        posix_add_pattern(&update, direction, access);
        posix_add_span(&update, direction, call->start, access);
        breakdown_add_transfer(&update, direction, access->bytes, call->start, access->end);
        breakdown_add_heat(&update, LAYER_POSIX, direction, access->bytes, call->start,
                           access->end);
        if (breakdown_is_traced(call->node))
            breakdown_trace(&update,
                            (struct stats_event){call->start, access->end, (int64_t)access->offset,
                                                 access->bytes, direction});
    }
    record_update_end(&update);
}

/* A read or write that gave `done`, inlined for the commonest calls. */
HOT_INLINE void posix_count_access_inline(const struct fd_call *call, enum direction direction,
                                          const void *buffer, off_t offset, ssize_t done)
{
    if (!call->node) {
        ledger_add_other(direction, done > 0 ? (uint64_t)done : 0);
        return;
    }
    if (UNLIKELY(done < 0)) {
        breakdown_count_by_record(BY_DIRECTION(direction, CALL_READ, CALL_WRITE), call->start,
                                  call->node, call->stamp, errno);
        return;
    }

    struct access access = {.end = call_end(call->start), .bytes = (uint64_t)done};

    access.addresses = (uintptr_t)buffer;
    access.offset = posix_offset(call, direction, offset, access.bytes);
    posix_add_access(call, direction, &access);
}

/* The same out of line, and for a vector call with the flags of preadv2. */
void posix_count_access(const struct fd_call *call, enum direction direction, const void *buffer,
                        off_t offset, ssize_t done);
void posix_count_vector(const struct fd_call *call, enum direction direction,
                        const struct iovec *parts, int count, off_t offset, int flags,
                        ssize_t done);

/* Of the buffers of a vector that the kernel hasn't looked at yet: zeros if it will refuse it. */
struct vector_measure {
    uint64_t size;
    uintptr_t addresses; /* ORed together */
};

struct vector_measure posix_measure_vector(struct reach *reach, const struct iovec *parts,
                                           uint64_t count);

/* A copy within the kernel. An offset points past what was copied; NULL is the position. */
void posix_count_copy(const struct fd_call *from, const off_t *from_offset,
                      const struct fd_call *to, const off_t *to_offset, ssize_t done);

/* The same for splice, whose bytes the kernel leaves out of its own count. */
void posix_count_splice(const struct fd_call *from, const off_t *from_offset,
                        const struct fd_call *to, const off_t *to_offset, ssize_t done);

/* `counter` is the place of POSIX_FSYNCS or POSIX_FDSYNCS. */
void posix_count_sync(const struct fd_call *call, unsigned counter, int result);

void posix_count_seek(const struct fd_call *call, off_t position);

/* A call that counts as an open too. `counter` is the place of POSIX_DUPS or POSIX_FILENOS. */
void posix_count_reopen(const struct fd_call *call, unsigned counter);

/* For the other calls, which neither read nor write: adds their time. */
HOT_INLINE void posix_add_meta_time(const struct stats_update *update, uint64_t start, uint64_t end)
{
    posix_note_alignments(update);
    stats_add_busy_time(update, POSIX_F_META_TIME_AT, &update->node->state[BUSY_OTHERWISE], start,
                        end);
}

HOT_INLINE void posix_add_open(const struct stats_update *update, uint64_t start, uint64_t end)
{
    posix_note_alignments(update);
    stats_add(update, POSIX_OPENS_AT, 1);
    record_span(update, BUSY_OTHERWISE, POSIX_F_META_TIME_AT, POSIX_F_OPEN_START_TIMESTAMP_AT,
                POSIX_F_OPEN_END_TIMESTAMP_AT, start, end);
}

/* After an open or a close, the next read or write follows nothing. */
HOT_INLINE void posix_restart_pattern(const struct stats_update *update)
{
    update->shard->state[IO_READ] = 0;
    update->shard->state[IO_WRITE] = 0;
}

#endif
