#include "io_probes/calls/shared.h"

int posix_count_dup(const struct fd_call *call, int copy)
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

static bool duplicates(int command)
{
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC;
}

static bool locks(int command)
{
    return command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
           command == F_OFD_SETLKW || command == F_GETLK || command == F_OFD_GETLK;
}

struct fd_call posix_control_begin(int fd, int command)
{
    return duplicates(command) || locks(command) ? fd_call_begin(fd) : (struct fd_call){.fd = fd};
}

void posix_count_control(const struct fd_call *call, int command, long argument, long result)
{
    if (duplicates(command))
        posix_count_dup(call, (int)result);
    else if (locks(command))
        breakdown_count_by_record(CALL_LOCK, call->start, call->node, call->stamp,
                                  result < 0 ? errno : 0);
    else if (command == F_SETFL && result == 0)
        note_flags(call->fd, argument);
}
