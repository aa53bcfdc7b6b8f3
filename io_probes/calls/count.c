#include "io_probes/calls/count.h"

#include "base/reach.h"

#include <sys/stat.h>
#include <unistd.h>

static uint64_t before(long end, uint64_t bytes)
{
    return end > 0 && (uint64_t)end > bytes ? (uint64_t)end - bytes : 0;
}

uint64_t posix_offset_by_position(int fd, uint64_t bytes)
{
    return before(subject_position(fd), bytes);
}

uint64_t posix_offset_by_size(int fd, uint64_t bytes)
{
    struct stat status = {0};

    subject_status(fd, &status);
    return before(status.st_size, bytes);
}

void posix_count_access(const struct fd_call *call, enum direction direction, const void *buffer,
                        off_t offset, ssize_t done)
{
    if (direction == IO_READ)
        posix_count_access_inline(call, IO_READ, buffer, offset, done);
    else
        posix_count_access_inline(call, IO_WRITE, buffer, offset, done);
}

void posix_count_vector(const struct fd_call *call, enum direction direction,
                        const struct iovec *parts, int count, off_t offset, int flags, ssize_t done)
{
    uintptr_t addresses = 0;

    for (int i = 0; call->node && done >= 0 && i < count; i++)
        addresses |= (uintptr_t)parts[i].iov_base;

    if (call->node && done >= 0 && direction == IO_WRITE && (flags & RWF_APPEND)) {
        if (offset == AT_POSITION)
            STORE(call->description->epoch, ASK_THE_KERNEL);
        else
            offset = (off_t)posix_offset_by_size(call->fd, (uint64_t)done);
    }
    posix_count_access(call, direction, (const void *)addresses, offset, done);
}

struct vector_measure posix_measure_vector(struct reach *reach, const struct iovec *parts,
                                           uint64_t count)
{
    struct vector_measure measure = {0};

    parts = count > UIO_MAXIOV ? NULL : subject_try_bytes(reach, parts, count * sizeof *parts);
    for (uint64_t i = 0; parts && i < count; i++) {
        measure.size += parts[i].iov_len;
        measure.addresses |= (uintptr_t)parts[i].iov_base;
    }
    return measure;
}

void posix_count_copy(const struct fd_call *from, const off_t *from_offset,
                      const struct fd_call *to, const off_t *to_offset, ssize_t done)
{
    /* A splice of no bytes succeeds without a look at its offsets. */
    if (done < 0 || (done == 0 && from_offset &&
                     !reach_has(&(struct reach){0}, from_offset, sizeof *from_offset)))
        return;

    posix_count_access(from, IO_READ, NULL, from_offset ? *from_offset - done : AT_POSITION, done);

    /* At the end of the source nothing is written, as in a loop of read and write. */
    if (done > 0)
        posix_count_access(to, IO_WRITE, NULL, to_offset ? *to_offset - done : AT_POSITION, done);
}

void posix_count_splice(const struct fd_call *from, const off_t *from_offset,
                        const struct fd_call *to, const off_t *to_offset, ssize_t done)
{
    posix_count_copy(from, from_offset, to, to_offset, done);
    for (enum direction direction = IO_READ; done > 0 && direction <= IO_WRITE; direction++)
        ledger_add_unbooked(direction, (uint64_t)done);
}

void posix_count_sync(const struct fd_call *call, unsigned counter, int result)
{
    if (result != 0)
        breakdown_count_by_record(CALL_SYNC, call->start, call->node, call->stamp, errno);
    if (!call->node || result != 0)
        return;

    uint64_t end = call_end(call->start);
    struct stats_update update;

    if (!record_update_begin(&update, call->node, call->stamp))
        return;

    if (stats_update_reach(&update, counter) &&
        stats_update_reach(&update, POSIX_F_WRITE_TIME_AT)) {
        posix_note_alignments(&update);
        stats_add(&update, counter, 1);
        stats_add_busy_time(&update, POSIX_F_WRITE_TIME_AT, &call->node->state[BUSY_WRITING],
                            call->start, end);
        breakdown_add_call(&update, CALL_SYNC, call->start, end);
    }
    record_update_end(&update);
}

void posix_count_seek(const struct fd_call *call, off_t position)
{
    if (!call->node || position == -1)
        return;

    uint64_t end = call_end(call->start);
    struct stats_update update;

    if (!record_update_begin(&update, call->node, call->stamp))
        return;

    STORE(call->description->position, (uint64_t)position);
    stats_add(&update, POSIX_SEEKS_AT, 1);
    posix_add_meta_time(&update, call->start, end);
    stacks_charge(&update, CALL_SEEK, 0, ticks_between(call->start, end));
    record_update_end(&update);
}

void posix_count_reopen(const struct fd_call *call, unsigned counter)
{
    uint64_t end = call_end(call->start);
    struct stats_update update;

    if (!call->node || !record_update_begin(&update, call->node, call->stamp))
        return;

    if (stats_update_reach(&update, counter)) {
        stats_add(&update, counter, 1);
        posix_add_open(&update, call->start, end);
    }
    record_update_end(&update);
}
