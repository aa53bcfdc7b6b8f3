#include "base/file.h"

#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* Containers may allow a billion descriptors. */
enum { MOST_CLOSED_SINGLY = 1 << 14 };

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

uint64_t file_own_bytes[2];

struct file_id file_id_of(int fd)
{
    struct stat status = {0};

    SYSCALL(fstat, fd, &status);
    return (struct file_id){status.st_dev, status.st_ino};
}

bool file_is_open_on(int fd, struct file_id id)
{
    struct file_id found = file_id_of(fd);

    return (found.device || found.inode) && found.device == id.device && found.inode == id.inode;
}

const char *file_proc_path(char path[PROC_PATH_ROOM], uint64_t pid, const char *name)
{
    stpcpy(stpcpy(put_decimal(stpcpy(path, "/proc/"), pid), "/"), name);
    return path;
}

int file_borrow(long pid, int fd)
{
    char link[sizeof "/proc//fd/" + 2 * (size_t)DECIMAL_ROOM];
    long process = SYSCALL(pidfd_open, pid, 0);
    long copy = process < 0 ? process : SYSCALL(pidfd_getfd, process, fd, 0);

    if (process >= 0)
        SYSCALL(close, process);
    if (copy >= 0 || copy == -EBADF)
        return (int)copy;

    char *end = stpcpy(put_decimal(stpcpy(link, "/proc/"), (uint64_t)pid), "/fd/");

    *put_decimal(end, (uint64_t)fd) = '\0';
    return (int)SYSCALL(openat, AT_FDCWD, link,
                        O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
}

size_t file_read_text(const char *path, char *text, size_t room)
{
    long fd = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    size_t length = 0;

    while (fd >= 0 && length + 1 < room) {
        long got = file_own(OWN_READ, SYSCALL(read, fd, text + length, room - 1 - length));

        if (got > 0)
            length += (size_t)got;
        else if (got != -EINTR)
            break;
    }
    if (fd >= 0)
        SYSCALL(close, fd);

    text[length] = '\0';
    return length;
}

static int write_until_done(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        long done = file_own(OWN_WRITE, SYSCALL(write, fd, bytes, size));

        if (done >= 0) {
            bytes += done;
            size -= (size_t)done;
        } else if (done == -EAGAIN) {
            struct pollfd writable = {.fd = fd, .events = POLLOUT};

            SYSCALL(ppoll, &writable, 1);
        } else if (done != -EINTR) {
            return (int)-done;
        }
    }
    return 0;
}

int file_write_all(int fd, const void *bytes, size_t size)
{
    uint64_t raised_by_writes = SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ);
    uint64_t mask = 0;
    uint64_t pending = 0;

    if (size == 0)
        return 0;

    SYSCALL(rt_sigprocmask, SIG_BLOCK, &raised_by_writes, &mask, sizeof mask);
    SYSCALL(rt_sigpending, &pending, sizeof pending);

    int error = write_until_done(fd, bytes, size);
    uint64_t ours = (error == EPIPE ? SIGNAL_BIT(SIGPIPE) : SIGNAL_BIT(SIGXFSZ)) & ~pending;

    if (ours && (error == EPIPE || error == EFBIG))
        SYSCALL(rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return error;
}

void file_close_range(unsigned first, unsigned last)
{
    struct rlimit limit = {0};

    if (first > last || SYSCALL(close_range, first, last, 0) == 0)
        return;

    SYSCALL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    for (unsigned fd = first; fd <= last && fd < limit.rlim_cur && fd < MOST_CLOSED_SINGLY; fd++)
        SYSCALL(close, fd);
}

void file_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};

    if (SYSCALL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        SYSCALL(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    }
}
