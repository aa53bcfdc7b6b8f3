#include "io_probes/life/ending.h"

#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/versions.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Settling comes first since it may start a forked child's tree. */
void finish_at_once(int status)
{
    streams_settle(TAKE_NO_LOCK);
    runtime_finish(status, false);
}

#define ENDS_AT_ONCE(name)              \
    INTERPOSE(void, name, (int status)) \
    {                                   \
        finish_at_once(status);         \
        REAL(name)(status);             \
        __builtin_unreachable();        \
    }

ENDS_AT_ONCE(_exit)
ENDS_AT_ONCE(_Exit)

static bool has_quick_handler;
static int quick_status;

static void after_quick_handlers(void *unused)
{
    (void)unused;
    finish_at_once(LOAD(quick_status));
}

/* Handlers run newest first, so ours goes in before the program's first. */
INTERPOSE(int, __cxa_at_quick_exit, (void (*handler)(void *), void *library))
{
    if (!__atomic_exchange_n(&has_quick_handler, true, __ATOMIC_RELAXED))
        REAL(__cxa_at_quick_exit)(after_quick_handlers, NULL);
    return REAL(__cxa_at_quick_exit)(handler, library);
}

INTERPOSE_VERSIONS(QUICK_EXIT_VERSIONS, int, quick_exit, (int status), (status))
{
    STORE(quick_status, status);
    if (!LOAD(has_quick_handler))
        finish_at_once(status);
    return next(status);
}

/* The parent's end may be the job's, whose log is to say that the child was still running. So the
 * parent waits until the child has its spool. */
static pid_t fork_and_wait_for_spool(void)
{
    int ends[2] = {-1, -1};
    char nothing;

    SYSCALL(pipe2, ends, O_CLOEXEC);

    pid_t child = fork();

    if (child == 0)
        runtime_start();
    SYSCALL(close, ends[1]);
    if (child > 0)
        SYSCALL(read, ends[0], &nothing, 1);
    SYSCALL(close, ends[0]);
    return child;
}

/* Its calls are raw, since the program made none of them. */
static int silence_streams(void)
{
    long null = SYSCALL(openat, AT_FDCWD, _PATH_DEVNULL, O_RDWR);
    struct stat found = {0};

    SYSCALL(fstat, null, &found);
    if (!S_ISCHR(found.st_mode) || found.st_rdev != makedev(1, 3)) {
        SYSCALL(close, null);
        errno = null < 0 ? (int)-null : ENODEV;
        return -1;
    }

    descriptors_forget(STDIN_FILENO, STDERR_FILENO);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        SYSCALL(dup3, null, fd, 0);
    if (null > STDERR_FILENO)
        SYSCALL(close, null);
    return 0;
}

/* libc's would end the parent, and change the child's streams, by calls that we don't see. */
INTERPOSE(int, daemon, (int keeps_directory, int keeps_streams))
{
    pid_t child = fork_and_wait_for_spool();

    if (child > 0)
        interposed__exit(0);
    if (child < 0 || setsid() < 0)
        return -1;

    if (!keeps_directory)
        SYSCALL(chdir, "/");
    path_working_directory_changed();
    return keeps_streams ? 0 : silence_streams();
}
