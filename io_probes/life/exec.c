/* The exec family. The spool outlasts the program; only inlined stdio is still to be counted. */
#include "io_probes/life/exec.h"

#include "io_probes/interpose.h"
#include "io_probes/life/launch.h"
#include "io_probes/stdio/stream.h"
#include "runtime/dumper.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

static int replace_program(const struct launch *launch)
{
    streams_settle(TAKE_NO_LOCK);
    dumper_before_exec();
    errno = launch_program(launch);
    return -1;
}

/* `arguments` are the real call's, and may use `launch` and `variables`. */
#define EXEC(name, at, path, searches, parameters, arguments)                            \
    static int start_##name(const struct launch *launch, char *const *variables);        \
                                                                                         \
    INTERPOSE(int, name, parameters)                                                     \
    {                                                                                    \
        return replace_program(                                                          \
            &(struct launch){start_##name, NULL, at, path, searches, words, variables}); \
    }                                                                                    \
                                                                                         \
    static int start_##name(const struct launch *launch, char *const *variables)         \
    {                                                                                    \
        REAL(name) arguments;                                                            \
        return errno;                                                                    \
    }

EXEC(execve, AT_FDCWD, path, false, (const char *path, char *const *words, char *const *variables),
     (launch->path, launch->words, variables))
EXEC(execvpe, AT_FDCWD, path, true, (const char *path, char *const *words, char *const *variables),
     (launch->path, launch->words, variables))
EXEC(fexecve, fd, variables ? "" : NULL, false,
     (int fd, char *const *words, char *const *variables), (launch->at, launch->words, variables))

INTERPOSE(int, execv, (const char *path, char *const *words))
{
    return interposed_execve(path, words, environ);
}

INTERPOSE(int, execvp, (const char *path, char *const *words))
{
    return interposed_execvpe(path, words, environ);
}

/* syscall() comes here too, and an older libc has no function for it. */
static int start_at(const struct launch *launch, char *const *variables)
{
    const int *flags = launch->details;

    return (int)-SYSCALL(execveat, launch->at, launch->path, launch->words, variables, *flags);
}

int exec_at(int at, const char *path, char *const *words, char *const *variables, int flags)
{
    return replace_program(&(struct launch){start_at, &flags, at, path, false, words, variables});
}

INTERPOSE(int, execveat,
          (int at, const char *path, char *const *words, char *const *variables, int flags))
{
    return exec_at(at, path, words, variables, flags);
}

int exec_path(const char *path, char *const *words, char *const *variables)
{
    return interposed_execve(path, words, variables);
}

typedef int exec_function(const char *path, char *const *words, char *const *variables);

enum variables { INHERITED, LISTED };

static int exec_listed(exec_function *exec, const char *path, char *first, va_list list,
                       enum variables variables)
{
    size_t count = 0;
    va_list counting;

    va_copy(counting, list);
    for (const char *word = first; word; word = va_arg(counting, char *))
        count++;
    va_end(counting);

    char *words[count + 1];

    words[0] = first;
    for (size_t i = 1; i <= count; i++)
        words[i] = va_arg(list, char *);
    return exec(path, words, variables == LISTED ? va_arg(list, char **) : environ);
}

#define EXEC_LISTED(name, with_array, variables)                                         \
    INTERPOSE(int, name, (const char *path, char *first, ...))                           \
    {                                                                                    \
        va_list list;                                                                    \
                                                                                         \
        va_start(list, first);                                                           \
        int result = exec_listed(interposed_##with_array, path, first, list, variables); \
        va_end(list);                                                                    \
        return result;                                                                   \
    }

EXEC_LISTED(execl, execve, INHERITED)
EXEC_LISTED(execle, execve, LISTED)
EXEC_LISTED(execlp, execvpe, INHERITED)
