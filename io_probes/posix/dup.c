/* dup and fcntl: copies of a descriptor, and changes to its description. */
#include "io_probes/interpose.h"
#include "io_probes/posix/count.h"

#include <fcntl.h>

static int copied(const struct fd_call *call, int copy)
{
    if (copy < 0 || copy == call->fd)
        return copy;

    descriptor_forget(copy);
    if (call->node && runtime_is_counting()) {
        posix_count_reopen(call, POSIX_DUPS_AT);
        descriptor_copy(call->fd, copy);
    }
    return copy;
}

#define DUPLICATE(name, parameters, arguments)      \
    INTERPOSE(int, name, parameters)                \
    {                                               \
        struct fd_call call = fd_call_begin(fd);    \
                                                    \
        return copied(&call, REAL(name) arguments); \
    }

DUPLICATE(dup, (int fd), (fd))
DUPLICATE(dup2, (int fd, int copy), (fd, copy))
DUPLICATE(dup3, (int fd, int copy, int flags), (fd, copy, flags))

static void note_flags(int fd, long flags)
{
    const struct descriptor *descriptor = descriptor_at(fd);

    if (!descriptor_is_known(descriptor) || !runtime_is_counting())
        return;

    struct description *description = LOAD(descriptor->description);

    STORE(description->appends, (flags & O_APPEND) != 0);
    if (flags & O_APPEND)
        STORE(description->epoch, ASK_THE_KERNEL);
}

static int control(int (*real_fcntl)(int, int, long), int fd, int command, long argument)
{
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
        struct fd_call call = fd_call_begin(fd);

        return copied(&call, real_fcntl(fd, command, argument));
    }

    if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
        command == F_OFD_SETLKW || command == F_GETLK || command == F_OFD_GETLK) {
        struct fd_call call = fd_call_begin(fd);
        int result = real_fcntl(fd, command, argument);

        site_count_by_record(CALL_LOCK, call.start, call.node, call.stamp, result < 0 ? errno : 0);
        return result;
    }

    int result = real_fcntl(fd, command, argument);

    if (command == F_SETFL && result == 0)
        note_flags(fd, argument);
    return result;
}

/* On our processors a variadic argument travels as a named one does. */
#define CONTROL(name)                                          \
    INTERPOSE(int, name, (int fd, int command, long argument)) \
    {                                                          \
        return control(REAL(name), fd, command, argument);     \
    }

CONTROL(fcntl)
CONTROL(fcntl64)
