/* Copies within the kernel: a read of one descriptor and a write of another. */
#include "io_probes/calls/count.h"
#include "io_probes/interpose.h"

#define SEND(name)                                                                 \
    INTERPOSE(ssize_t, name, (int target, int source, off_t *offset, size_t size)) \
    {                                                                              \
        struct fd_call from = fd_call_begin(source);                               \
        struct fd_call to = fd_call_begin(target);                                 \
        ssize_t done = COUNTED(name)(target, source, offset, size);                \
                                                                                   \
        posix_count_copy(&from, offset, &to, NULL, done);                          \
        return done;                                                               \
    }

#define COPY(name, count)                                                                       \
    INTERPOSE(ssize_t, name,                                                                    \
              (int source, off_t *source_offset, int target, off_t *target_offset, size_t size, \
               unsigned flags))                                                                 \
    {                                                                                           \
        struct fd_call from = fd_call_begin(source);                                            \
        struct fd_call to = fd_call_begin(target);                                              \
        ssize_t done =                                                                          \
            COUNTED_WIDE(name)(source, source_offset, target, target_offset, size, flags);      \
                                                                                                \
        count(&from, source_offset, &to, target_offset, done);                                  \
        return done;                                                                            \
    }

SEND(sendfile)
SEND(sendfile64)
COPY(copy_file_range, posix_count_copy)
COPY(splice, posix_count_splice)
