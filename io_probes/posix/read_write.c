/* read, write, their placed and vector forms, and dprintf. */
#include "io_probes/calls/count.h"
#include "io_probes/interpose.h"

#include <stdarg.h>

#define TRANSFER(name, count, direction, offset, parameters, arguments) \
    INTERPOSE(ssize_t, name, parameters)                                \
    {                                                                   \
        struct fd_call call = fd_call_begin(fd);                        \
        ssize_t done = COUNTED(name) arguments;                         \
                                                                        \
        count(&call, direction, buffer, offset, done);                  \
        return done;                                                    \
    }

#define PLAIN(name, direction)                                        \
    TRANSFER(name, posix_count_access_inline, direction, AT_POSITION, \
             (int fd, void *buffer, size_t size), (fd, buffer, size))
#define PLACED(name, direction)                                  \
    TRANSFER(name, posix_count_access_inline, direction, offset, \
             (int fd, void *buffer, size_t size, off_t offset), (fd, buffer, size, offset))
#define PLACED_CHECKED(name)                                                 \
    TRANSFER(name, posix_count_access, IO_READ, offset,                      \
             (int fd, void *buffer, size_t size, off_t offset, size_t room), \
             (fd, buffer, size, offset, room))

PLAIN(read, IO_READ)
PLAIN(write, IO_WRITE)
PLACED(pread, IO_READ)
PLACED(pread64, IO_READ)
PLACED(pwrite, IO_WRITE)
PLACED(pwrite64, IO_WRITE)
PLACED_CHECKED(__pread_chk)
PLACED_CHECKED(__pread64_chk)
TRANSFER(__read_chk, posix_count_access, IO_READ, AT_POSITION,
         (int fd, void *buffer, size_t size, size_t room), (fd, buffer, size, room))

#define VECTOR_TRANSFER(name, direction, offset, flags, parameters, arguments)   \
    INTERPOSE(ssize_t, name, parameters)                                         \
    {                                                                            \
        struct fd_call call = fd_call_begin(fd);                                 \
        ssize_t done = COUNTED(name) arguments;                                  \
                                                                                 \
        posix_count_vector(&call, direction, parts, count, offset, flags, done); \
        return done;                                                             \
    }

#define VECTOR(name, direction)                      \
    VECTOR_TRANSFER(name, direction, AT_POSITION, 0, \
                    (int fd, const struct iovec *parts, int count), (fd, parts, count))
#define PLACED_VECTOR(name, direction)                                            \
    VECTOR_TRANSFER(name, direction, offset, 0,                                   \
                    (int fd, const struct iovec *parts, int count, off_t offset), \
                    (fd, parts, count, offset))
#define FLAGGED_VECTOR(name, direction)                                                      \
    VECTOR_TRANSFER(name, direction, offset, flags,                                          \
                    (int fd, const struct iovec *parts, int count, off_t offset, int flags), \
                    (fd, parts, count, offset, flags))

VECTOR(readv, IO_READ)
VECTOR(writev, IO_WRITE)
PLACED_VECTOR(preadv, IO_READ)
PLACED_VECTOR(preadv64, IO_READ)
PLACED_VECTOR(pwritev, IO_WRITE)
PLACED_VECTOR(pwritev64, IO_WRITE)
FLAGGED_VECTOR(preadv2, IO_READ)
FLAGGED_VECTOR(preadv64v2, IO_READ)
FLAGGED_VECTOR(pwritev2, IO_WRITE)
FLAGGED_VECTOR(pwritev64v2, IO_WRITE)

static int printed(const struct fd_call *call, int done)
{
    if (done > 0)
        posix_count_access(call, IO_WRITE, NULL, AT_POSITION, done);
    return done;
}

INTERPOSE(int, vdprintf, (int fd, const char *format, va_list list))
{
    struct fd_call call = fd_call_begin(fd);

    return printed(&call, COUNTED(vdprintf)(fd, format, list));
}

INTERPOSE(int, __vdprintf_chk, (int fd, int level, const char *format, va_list list))
{
    struct fd_call call = fd_call_begin(fd);

    return printed(&call, COUNTED(__vdprintf_chk)(fd, level, format, list));
}

INTERPOSE_VARIADIC(dprintf, vdprintf, (int fd, const char *format, ...), fd, format)
INTERPOSE_VARIADIC(__dprintf_chk, __vdprintf_chk, (int fd, int level, const char *format, ...), fd,
                   level, format)
