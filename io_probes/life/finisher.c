#include "io_probes/life/finisher.h"

#include "base/file.h"
#include "base/listing.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "base/warn.h"
#include "config/variables.h"
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 64 << 10 };

/* libc's clone, under the name that is not interposed. */
int libc_clone(int (*function)(void *), void *stack, int flags, void *argument,
               ...) __asm__("__clone");

struct errand {
    const char *arguments[5];
    const char *variables[4];
    char *stacks;
    bool keeps_stderr;
    int error;
};

static struct buffer command;
static struct stat first_stderr;

/* LD_PRELOAD may name a link to the library. */
static void add_real_path(struct buffer *out, const char *path)
{
    long fd = SYSCALL(openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    char *room = buffer_reserve(out, PATH_MAX);
    long length = room && fd >= 0 ? path_read_descriptor_link((int)fd, room, PATH_MAX) : 0;

    if (length > 0)
        out->size += (size_t)length;
    else
        path_add_absolute(out, path);

    if (fd >= 0)
        SYSCALL(close, fd);
}

void finisher_prepare(void)
{
    command.size = 0;
    add_real_path(&command, own_object_path());
    command.size -= strlen(path_base(buffer_text(&command)));
    buffer_add_text(&command, "../bin/iotree");
    SYSCALL(fstat, STDERR_FILENO, &first_stderr);
}

/* The program may have closed it, and its number be a data file's now. */
static bool has_first_stderr(void)
{
    struct stat now = {0};

    return SYSCALL(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino;
}

static int become_command(void *argument)
{
    struct errand *errand = argument;

    errand->error =
        (int)-SYSCALL(execve, errand->arguments[0], errand->arguments, errand->variables);
    return 1;
}

/* Gives 0 or an error number. */
static int run_to_end(int (*function)(void *), char *stack, int signal, struct errand *errand)
{
    int child = libc_clone(function, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | signal, errand);

    if (child < 0)
        return errno;

    SYSCALL(wait4, child, NULL, __WALL, NULL);
    return errand->error;
}

/* A child that calls exec sends SIGCHLD whatever it was made with, so this one stands between. Its
 * own session keeps a launcher's kill from the command. */
static int stand_between(void *argument)
{
    struct errand *errand = argument;

    SYSCALL(setsid);
    file_close_range(STDERR_FILENO + 1, UINT_MAX);
    for (int fd = 0; fd < STDERR_FILENO + !errand->keeps_stderr; fd++) {
        SYSCALL(close, fd);
        SYSCALL(openat, AT_FDCWD, "/dev/null", O_RDWR);
    }

    errand->error = run_to_end(become_command, errand->stacks + STACK_SIZE, SIGCHLD, errand);
    return 0;
}

static void choose_variables(const char **variables)
{
    static const char *const kept[] = {"TZ", "LD_LIBRARY_PATH"};

    *variables++ = "IOTREE_DISABLE=yes"; /* /etc/ld.so.preload may name us */
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = variable_value(kept[i]);

        if (*value)
            *variables++ = value - strlen(kept[i]) - 1;
    }
}

void finisher_run(const char *folder, const char *key)
{
    int program_errno = errno;
    uint64_t signals = signals_block();
    size_t size = 2 * (size_t)STACK_SIZE;
    struct errand errand = {
        .arguments = {buffer_text(&command), "finish", folder, key},
        .stacks = pages_map(size),
        .keeps_stderr = has_first_stderr(),
    };

    choose_variables(errand.variables);

    int error = errand.stacks ? run_to_end(stand_between, errand.stacks, 0, &errand) : ENOMEM;

    if (error && errand.keeps_stderr)
        WARN("can't run ", errand.arguments[0], ": ", file_error_text(error),
             "; `iotree recover` writes the log from ", folder);

    pages_unmap(errand.stacks, size);
    signals_restore(signals);
    errno = program_errno;
}
