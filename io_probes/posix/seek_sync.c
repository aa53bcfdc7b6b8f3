/* lseek and fsync: calls on a descriptor that move no bytes of their own. */
#include "io_probes/calls/shared.h"
#include "io_probes/interpose.h"

#define SEEK(name)                                             \
    INTERPOSE(off_t, name, (int fd, off_t offset, int whence)) \
    {                                                          \
        struct fd_call call = fd_call_begin(fd);               \
        off_t position = COUNTED(name)(fd, offset, whence);    \
                                                               \
        posix_count_seek(&call, position);                     \
        return position;                                       \
    }

#define SYNC(name, counter)                       \
    INTERPOSE(int, name, (int fd))                \
    {                                             \
        struct fd_call call = fd_call_begin(fd);  \
        int result = COUNTED(name)(fd);           \
                                                  \
        posix_count_sync(&call, counter, result); \
        return result;                            \
    }

SEEK(lseek)
SEEK(lseek64)
SYNC(fsync, POSIX_FSYNCS_AT)
SYNC(fdatasync, POSIX_FDSYNCS_AT)
