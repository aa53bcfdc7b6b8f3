/* The exec family. The spool outlasts the program; only inlined stdio is still to be counted. */
#include "io_probes/interpose.h"
#include "io_probes/stdio/stream.h"

#include <stdarg.h>
#include <unistd.h>

#define EXEC(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)      \
    {                                     \
        streams_settle(TAKE_NO_LOCK);     \
        return REAL(name) arguments;      \
    }

EXEC(execve, (const char *path, char *const *words, char *const *variables),
     (path, words, variables))
EXEC(execvpe, (const char *path, char *const *words, char *const *variables),
     (path, words, variables))
EXEC(execv, (const char *path, char *const *words), (path, words))
EXEC(execvp, (const char *path, char *const *words), (path, words))
EXEC(fexecve, (int fd, char *const *words, char *const *variables), (fd, words, variables))
EXEC(execveat, (int at, const char *path, char *const *words, char *const *variables, int flags),
     (at, path, words, variables, flags))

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
