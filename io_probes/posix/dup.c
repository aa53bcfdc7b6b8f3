/* dup and fcntl: copies of a descriptor, and changes to its description. */
#include "io_probes/calls/shared.h"
#include "io_probes/interpose.h"

#define DUPLICATE(name, parameters, arguments)                  \
    INTERPOSE(int, name, parameters)                            \
    {                                                           \
        struct fd_call call = fd_call_begin(fd);                \
                                                                \
        return posix_count_dup(&call, COUNTED(name) arguments); \
    }

DUPLICATE(dup, (int fd), (fd))
DUPLICATE(dup2, (int fd, int copy), (fd, copy))
DUPLICATE(dup3, (int fd, int copy, int flags), (fd, copy, flags))

/* On our processors a variadic argument travels as a named one does. */
#define CONTROL(name)                                           \
    INTERPOSE(int, name, (int fd, int command, long argument))  \
    {                                                           \
        struct fd_call call = posix_control_begin(fd, command); \
        int result = COUNTED(name)(fd, command, argument);      \
                                                                \
        posix_count_control(&call, command, argument, result);  \
        return result;                                          \
    }

CONTROL(fcntl)
CONTROL(fcntl64)
