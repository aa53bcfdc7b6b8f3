/* What the calls that free a descriptor's number count as. A number is forgotten before it is
 * closed: afterwards another thread may already have it. Any thread or signal handler may call
 * these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_CLOSE_H
#define IOTREE_IO_PROBES_CALLS_CLOSE_H

#include "io_probes/calls/count.h"
#include "io_probes/life/sharing.h"
#include "io_probes/lustre/layout.h"

/* A descriptor that was never used isn't worth naming now. */
HOT_INLINE struct fd_call posix_close_begin(int fd)
{
    struct fd_call call = {0};
    uint64_t stamp = current_stamp();
    const struct descriptor *descriptor = descriptor_at(fd);

    if (descriptor_is_known(descriptor)) {
        lustre_before_close(LOAD(descriptor->node), stamp, fd);
        call = fd_call_begin(fd);
    } else if (LOAD(descriptors_are_distrusted)) {
        call = fd_call_begin(fd);
    }
    descriptor_forget_inline(fd);
    return call;
}

HOT_INLINE void posix_count_close(const struct fd_call *call)
{
    uint64_t end = call->node ? call_end(call->start) : 0;
    struct stats_update update;

    if (!call->node || !record_update_begin(&update, call->node, call->stamp))
        return;

    posix_note_alignments(&update);
    posix_restart_pattern(&update);
    record_span(&update, BUSY_OTHERWISE, POSIX_F_META_TIME_AT, POSIX_F_CLOSE_START_TIMESTAMP_AT,
                POSIX_F_CLOSE_END_TIMESTAMP_AT, call->start, end);
    breakdown_add_call(&update, CALL_CLOSE, call->start, end);
    stats_update_last(&update);
    record_update_end(&update);
}

static inline void posix_close_range_begin(unsigned first, unsigned last, int flags)
{
    if (flags & CLOSE_RANGE_UNSHARE)
        sharing_before_unshare(CLONE_FILES);
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        descriptors_forget(first, last);
}

#endif
