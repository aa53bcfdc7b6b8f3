/* The calls that start a program: the exec family, posix_spawn, system and popen. */
#include "io_probes/life/exec.h"

#include "base/buffer.h"
#include "base/executable.h"
#include "base/pages.h"
#include "base/reach.h"
#include "config/variables.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/files/descriptor.h"
#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/heritage.h"
#include "io_probes/ring/ring.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/traced.h"
#include "io_probes/versions.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdarg.h>
#include <unistd.h>

/* Starting a program so that it is followed, or else named as a blind spot. A signal handler or a
 * child of vfork may do so. */

struct launch {
    /* Makes the real call with this environment. Gives 0 or an error number. */
    int (*start)(const struct launch *launch, char *const *variables);
    const void *details; /* for `start` */

    int at; /* with `path`, as for execveat */
    const char *path;
    bool searches; /* PATH */
    char *const *words;
    char *const *variables;
};

enum { MOST_WORDS_ON_STACK = 256 };

/* A program that can't load the library could not take our variables out again. */
static OUT_OF_LINE enum heritage_change foresee(const struct launch *launch,
                                                struct blind_spot *spot)
{
    struct executable program = launch->searches
                                    ? executable_search(variable_value("PATH"), launch->path)
                                    : executable_inspect(launch->at, launch->path);
    bool reaches_library = heritage_library_is_in_reach();
    int job_obstacle = heritage_job_obstacle(true);

    if (program.exists && !program.obstacle && job_obstacle == EROFS)
        program.obstacle = "the spool folder is read-only";
    if (program.obstacle)
        blind_spot_describe(spot, BLIND_UNPROBED_AT,
                            *launch->path || !launch->words ? launch->path : launch->words[0],
                            program.obstacle);
    else if (!reaches_library || job_obstacle)
        blind_spot_describe(spot, BLIND_CUT_OFF_AT, program_invocation_short_name, NULL);

    if (program.rejects_preload || !reaches_library)
        return HERITAGE_WITHHOLD;
    return spot->name[0] ? HERITAGE_KEEP : HERITAGE_RESTORE;
}

/* Pages that a child of vfork maps would stay in its parent. */
static int start_changed(const struct launch *launch, struct heritage heritage, size_t words)
{
    bool is_on_stack = words <= MOST_WORDS_ON_STACK || runtime_in_vfork_child();
    char *on_stack[is_on_stack ? words : 1];
    char **room = is_on_stack ? on_stack : pages_map(words * sizeof *room);

    if (!room)
        return launch->start(launch, launch->variables);

    heritage_build(launch->variables, heritage, room);

    int error = launch->start(launch, room);

    if (!is_on_stack)
        pages_unmap(room, words * sizeof *room);
    return error == E2BIG ? launch->start(launch, launch->variables) : error;
}

/* Whether all that we look at before the kernel does is there. */
static bool is_readable(const struct launch *launch)
{
    struct reach reach = {0};
    char *const *variables = launch->variables;

    if (!reach_has_text(&reach, launch->path))
        return false;
    if (!*launch->path && launch->words && !reach_has_texts(&reach, launch->words))
        return false;
    return !variables || variables == environ || reach_has_texts(&reach, variables);
}

/* Gives what `start` gave. */
static int launch_program(const struct launch *launch)
{
    struct blind_spot spot = {0};
    const struct heritage heritage = {launch->path && is_readable(launch) ? foresee(launch, &spot)
                                                                          : HERITAGE_KEEP,
                                      phase_current()};
    size_t words = heritage_measure(launch->variables, heritage);

    /* A tracer follows such a program, or says that it can't. */
    if (traced_is_so())
        spot = (struct blind_spot){0};

    /* An exec that succeeds gives no later chance. */
    blind_spot_note(&spot, 1);

    int error =
        words ? start_changed(launch, heritage, words) : launch->start(launch, launch->variables);

    if (error)
        blind_spot_note(&spot, -1);
    return error;
}

/* The exec family. The spool outlasts the program; only what no call has shown is still to
 * be counted. */

static int replace_program(const struct launch *launch)
{
    streams_settle(TAKE_NO_LOCK);
    rings_settle();
    mappings_settle();
    runtime_before_exec();
    errno = launch_program(launch);
    runtime_exec_failed();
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

/* The calls that make a process and start a program in it. They run no fork handlers. */

/* The kernel's limit, with pages of 4 KiB. */
enum { LONGEST_ARGUMENT = 128 << 10 };

struct spawn {
    int (*real)(pid_t *, const char *, const void *, const void *, char *const *, char *const *);
    pid_t *child;
    const void *actions;
    const void *attributes;
};

static int spawn(const struct launch *launch, char *const *variables)
{
    const struct spawn *call = launch->details;

    return call->real(call->child, launch->path, call->actions, call->attributes, launch->words,
                      variables);
}

static int spawn_program(const struct spawn *call, const char *path, bool searches,
                         char *const *words, char *const *variables)
{
    descriptions_share();
    return launch_program(
        &(struct launch){spawn, call, AT_FDCWD, path, searches, words, variables});
}

#define SPAWN_PARAMETERS                                                           \
    (pid_t * child, const char *path, const void *actions, const void *attributes, \
     char *const *words, char *const *variables)

#define POSIX_SPAWN(name, searches)                                                             \
    INTERPOSE_VERSIONS(SPAWN_VERSIONS, int, name, SPAWN_PARAMETERS,                             \
                       (child, path, actions, attributes, words, variables))                    \
    {                                                                                           \
        return spawn_program(&(struct spawn){next, child, actions, attributes}, path, searches, \
                             words, variables);                                                 \
    }

/* These give a descriptor for the child, in place of its id. */
#define PIDFD_SPAWN(name, searches)                                                              \
    INTERPOSE(int, name, SPAWN_PARAMETERS)                                                       \
    {                                                                                            \
        int error = spawn_program(&(struct spawn){REAL(name), child, actions, attributes}, path, \
                                  searches, words, variables);                                   \
                                                                                                 \
        if (!error && child)                                                                     \
            descriptor_forget(*child);                                                           \
        return error;                                                                            \
    }

POSIX_SPAWN(posix_spawn, false)
POSIX_SPAWN(posix_spawnp, true)
PIDFD_SPAWN(pidfd_spawn, false)
PIDFD_SPAWN(pidfd_spawnp, true)

static void add_quoted(struct buffer *line, const char *text)
{
    buffer_add_text(line, " '");
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(line, "'\\'");
        buffer_add_char(line, *text);
    }
    buffer_add_char(line, '\'');
}

/* The changed `environ`, in pages; NULL if it needs no change. */
static char **changed_environment(enum heritage_change change, size_t *words)
{
    char *const *variables = environ;
    const struct heritage heritage = {change, phase_current()};
    char **room;

    *words = heritage_measure(variables, heritage);
    room = *words ? pages_map(*words * sizeof *room) : NULL;
    if (room)
        heritage_build(variables, heritage, room);
    return room;
}

/* libc hands the shell `environ` itself, which other threads may be reading. So that shell is told
 * to put our variables back and to become a second one, which runs the command. */
static const char *followed(const char *command, struct buffer *line)
{
    size_t words;
    char **room = command ? changed_environment(HERITAGE_RESTORE, &words) : NULL;

    if (!room)
        return command;

    buffer_add_text(line, "export");
    for (char *const *entry = room; *entry; entry++)
        if (heritage_is_new(room, words, *entry))
            add_quoted(line, *entry);
    buffer_add_text(line, "; exec " _PATH_BSHELL " -c");
    add_quoted(line, command);
    buffer_add_text(line, " sh");
    buffer_text(line);

    pages_unmap(room, words * sizeof *room);
    return line->failed || line->size >= LONGEST_ARGUMENT ? command : line->bytes;
}

static const char *prepare_shell(const char *command, struct buffer *line)
{
    bool reaches_library = heritage_library_is_in_reach();
    size_t words;

    descriptions_share();
    if (reaches_library && !heritage_job_obstacle(true))
        return followed(command, line);

    /* The shell's loader would print an error, so the library leaves `environ` for good. */
    char **without = reaches_library ? NULL : changed_environment(HERITAGE_WITHHOLD, &words);

    if (without)
        PUBLISH(environ, without);
    if (!traced_is_so())
        blind_spot_here(BLIND_CUT_OFF_AT);
    return command;
}

INTERPOSE(int, system, (const char *command))
{
    struct buffer line = {0};
    int status = REAL(system)(prepare_shell(command, &line));

    buffer_free(&line);
    return status;
}

INTERPOSE(FILE *, popen, (const char *command, const char *mode))
{
    struct buffer line = {0};
    FILE *stream = REAL(popen)(prepare_shell(command, &line), mode);

    buffer_free(&line);
    return stream;
}
