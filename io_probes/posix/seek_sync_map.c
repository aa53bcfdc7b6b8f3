/* lseek, fsync and mmap: calls on a descriptor that move no bytes of their own. */
#include "io_probes/interpose.h"
#include "io_probes/posix/shared.h"
#include "io_probes/posix/uring.h"

#include <sys/mman.h>

#define SEEK(name)                                             \
    INTERPOSE(off_t, name, (int fd, off_t offset, int whence)) \
    {                                                          \
        struct fd_call call = fd_call_begin(fd);               \
        off_t position = REAL(name)(fd, offset, whence);       \
                                                               \
        posix_count_seek(&call, position);                     \
        return position;                                       \
    }

#define SYNC(name, counter)                       \
    INTERPOSE(int, name, (int fd))                \
    {                                             \
        struct fd_call call = fd_call_begin(fd);  \
        int result = REAL(name)(fd);              \
                                                  \
        posix_count_sync(&call, counter, result); \
        return result;                            \
    }

SEEK(lseek)
SEEK(lseek64)
SYNC(fsync, POSIX_FSYNCS_AT)
SYNC(fdatasync, POSIX_FDSYNCS_AT)

void posix_count_mapping(int fd, int flags)
{
    if (flags & MAP_ANONYMOUS)
        return;

    struct fd_call call = fd_call_begin(fd);
    struct stats_update update;

    if (!call.node)
        uring_look_at(fd);
    if (!call.node || !record_update_begin(&update, call.node, call.stamp))
        return;

    if (stats_update_reach(&update, POSIX_MMAPS_AT)) {
        posix_note_alignments(&update);
        stats_add(&update, POSIX_MMAPS_AT, 1);
    }
    record_update_end(&update);
}

#define MAP(name)                                                                            \
    INTERPOSE(void *, name,                                                                  \
              (void *address, size_t size, int protection, int flags, int fd, off_t offset)) \
    {                                                                                        \
        void *mapped = REAL(name)(address, size, protection, flags, fd, offset);             \
                                                                                             \
        if (mapped != MAP_FAILED)                                                            \
            posix_count_mapping(fd, flags);                                                  \
        return mapped;                                                                       \
    }

MAP(mmap)
MAP(mmap64)
