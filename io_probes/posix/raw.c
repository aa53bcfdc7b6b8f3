/* syscall(): what programs use for a call that their libc had no function for. Transfers are
 * counted; a descriptor that it opens is named at its first use. */
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/exec.h"
#include "io_probes/posix/count.h"
#include "io_probes/posix/kernel_aio.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calls that only x86-64 has get numbers that no call has. */
#ifndef SYS_open
#define SYS_open (-1)
#define SYS_creat (-2)
#define SYS_dup2 (-3)
#define SYS_fork (-4)
#endif

struct raw_call {
    long (*make)(long, long, long, long, long, long, long);
    long number;
    long arguments[6];
};

static long make(const struct raw_call *raw)
{
    const long *a = raw->arguments;

    return raw->make(raw->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long transfer(const struct raw_call *raw, enum direction direction, bool is_placed)
{
    struct fd_call call = fd_call_begin((int)raw->arguments[0]);
    long done = make(raw);

    posix_count_access(&call, direction, (const void *)raw->arguments[1],
                       is_placed ? raw->arguments[3] : AT_POSITION, done);
    return done;
}

static long copy(const struct raw_call *raw)
{
    struct fd_call from = fd_call_begin((int)raw->arguments[0]);
    struct fd_call to = fd_call_begin((int)raw->arguments[2]);
    long done = make(raw);

    posix_count_copy(&from, (const off_t *)raw->arguments[1], &to, (const off_t *)raw->arguments[3],
                     done);
    return done;
}

static long seek(const struct raw_call *raw)
{
    struct fd_call call = fd_call_begin((int)raw->arguments[0]);
    long position = make(raw);

    posix_count_seek(&call, position);
    return position;
}

static long submit(const struct raw_call *raw)
{
    long result = kernel_aio_submit((aio_context_t)raw->arguments[0], raw->arguments[1],
                                    (struct iocb **)raw->arguments[2]);

    if (result >= 0)
        return result;

    errno = (int)-result;
    return -1;
}

static long reap(const struct raw_call *raw)
{
    long count = make(raw);

    kernel_aio_reaped((const struct io_event *)raw->arguments[3], count);
    return count;
}

static long make_descriptor(const struct raw_call *raw)
{
    long fd = make(raw);

    descriptor_forget((int)fd);
    return fd;
}

static long make_ring(const struct raw_call *raw)
{
    long fd = make_descriptor(raw);

    if (fd >= 0)
        blind_spot_here(BLIND_IO_URING_AT);
    return fd;
}

static long change_directory(const struct raw_call *raw)
{
    long result = make(raw);

    path_working_directory_changed();
    return result;
}

/* All other calls are tail calls, since some, like clone, don't return to a frame of ours. */
INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
#define RAW (&(struct raw_call){REAL(syscall), number, {a, b, c, d, e, f}})
    switch (number) {
    case SYS_read:
    case SYS_pread64:
        return transfer(RAW, IO_READ, number == SYS_pread64);
    case SYS_write:
    case SYS_pwrite64:
        return transfer(RAW, IO_WRITE, number == SYS_pwrite64);
    case SYS_copy_file_range:
    case SYS_splice:
        return copy(RAW);
    case SYS_lseek:
        return seek(RAW);
    case SYS_io_submit:
        return submit(RAW);
    case SYS_io_getevents:
    case SYS_io_pgetevents:
        return reap(RAW);
    case SYS_dup:
    case SYS_dup2:
    case SYS_dup3:
        descriptions_share();
        return make_descriptor(RAW);
    case SYS_open:
    case SYS_creat:
    case SYS_openat:
    case SYS_openat2:
        return make_descriptor(RAW);
    case SYS_io_uring_setup:
        return make_ring(RAW);
    case SYS_execve:
        return exec_path((const char *)a, (char *const *)b, (char *const *)c);
    case SYS_execveat:
        return exec_at((int)a, (const char *)b, (char *const *)c, (char *const *)d, (int)e);
    case SYS_chdir:
    case SYS_fchdir:
        return change_directory(RAW);
    case SYS_close:
        descriptor_forget((int)a);
        break;
    case SYS_close_range:
        if (!(c & CLOSE_RANGE_CLOEXEC))
            descriptors_forget((unsigned)a, (unsigned)b);
        break;
    case SYS_fork:
    case SYS_clone:
    case SYS_clone3:
        descriptions_share();
        break;
    default:
        break;
    }
#undef RAW
    return REAL(syscall)(number, a, b, c, d, e, f);
}
