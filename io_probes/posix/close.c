/* The calls that free a descriptor's number, and those that hand one out for what is no file. */
#include "io_probes/calls/close.h"
#include "io_probes/interpose.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

INTERPOSE(int, close, (int fd))
{
    struct fd_call call = posix_close_begin(fd);
    int result = COUNTED(close)(fd);

    posix_count_close(&call);
    return result;
}

INTERPOSE(int, close_range, (unsigned first, unsigned last, int flags))
{
    posix_close_range_begin(first, last, flags);
    return COUNTED(close_range)(first, last, flags);
}

INTERPOSE(void, closefrom, (int first))
{
    descriptors_forget(first < 0 ? 0 : (unsigned)first, UINT_MAX);
    COUNTED(closefrom)(first);
}

/* If a file was closed where we can't see (by io_uring, or an inlined system call), these keep a
 * pipe or a socket that gets its number from being counted as that file. */
#define MAKES_ONE(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)           \
    {                                          \
        int made = COUNTED(name) arguments;    \
                                               \
        descriptor_forget(made);               \
        return made;                           \
    }

#define MAKES_TWO(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)           \
    {                                          \
        int result = COUNTED(name) arguments;  \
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
