/* The calls that free a descriptor's number, and those that hand one out for what is no file.
 *
 * A number is forgotten before it is closed: afterwards another thread may already have it.
 */
#include "io_probes/interpose.h"
#include "io_probes/life/sharing.h"
#include "io_probes/lustre/layout.h"
#include "io_probes/posix/shared.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

/* A descriptor that was never used isn't worth naming now. */
HOT_INLINE struct fd_call begin(int fd)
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
    descriptor_forget(fd);
    return call;
}

HOT_INLINE void count(const struct fd_call *call)
{
    uint64_t end = call->node ? clock_ticks() : 0;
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

INTERPOSE(int, close, (int fd))
{
    struct fd_call call = begin(fd);
    int result = REAL(close)(fd);

    count(&call);
    return result;
}

struct fd_call posix_close_begin(int fd)
{
    return begin(fd);
}

void posix_count_close(const struct fd_call *call)
{
    count(call);
}

void posix_close_range_begin(unsigned first, unsigned last, int flags)
{
    if (flags & CLOSE_RANGE_UNSHARE)
        sharing_before_unshare(CLONE_FILES);
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        descriptors_forget(first, last);
}

INTERPOSE(int, close_range, (unsigned first, unsigned last, int flags))
{
    posix_close_range_begin(first, last, flags);
    return REAL(close_range)(first, last, flags);
}

INTERPOSE(void, closefrom, (int first))
{
    descriptors_forget(first < 0 ? 0 : (unsigned)first, UINT_MAX);
    REAL(closefrom)(first);
}

/* If a file was closed where we can't see (by io_uring, or an inlined system call), these keep a
 * pipe or a socket that gets its number from being counted as that file. */
#define MAKES_ONE(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)           \
    {                                          \
        int made = REAL(name) arguments;       \
                                               \
        descriptor_forget(made);               \
        return made;                           \
    }

#define MAKES_TWO(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)           \
    {                                          \
        int result = REAL(name) arguments;     \
                                               \
        if (result == 0) {                     \
            descriptor_forget(ends[0]);        \
            descriptor_forget(ends[1]);        \
        }                                      \
        return result;                         \
    }

MAKES_ONE(socket, (int domain, int type, int protocol), (domain, type, protocol))
MAKES_ONE(accept, (int fd, void *address, socklen_t *size), (fd, address, size))
MAKES_ONE(accept4, (int fd, void *address, socklen_t *size, int flags), (fd, address, size, flags))
MAKES_ONE(eventfd, (unsigned value, int flags), (value, flags))
MAKES_TWO(pipe, (int *ends), (ends))
MAKES_TWO(pipe2, (int *ends, int flags), (ends, flags))
MAKES_TWO(socketpair, (int domain, int type, int protocol, int *ends),
          (domain, type, protocol, ends))
