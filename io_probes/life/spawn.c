/* The calls that make a process and start a program in it. They run no fork handlers. */
#include "base/buffer.h"
#include "base/pages.h"
#include "io_probes/files/descriptor.h"
#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/heritage.h"
#include "io_probes/life/launch.h"

#include <fcntl.h>
#include <paths.h>
#include <unistd.h>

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

#define POSIX_SPAWN(name, searches)                                                          \
    INTERPOSE(int, name,                                                                     \
              (pid_t * child, const char *path, const void *actions, const void *attributes, \
               char *const *words, char *const *variables))                                  \
    {                                                                                        \
        const struct spawn call = {REAL(name), child, actions, attributes};                  \
                                                                                             \
        descriptions_share();                                                                \
        return launch_program(                                                               \
            &(struct launch){spawn, &call, AT_FDCWD, path, searches, words, variables});     \
    }

POSIX_SPAWN(posix_spawn, false)
POSIX_SPAWN(posix_spawnp, true)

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
    char **room;

    *words = heritage_measure(variables, change);
    room = *words ? pages_map(*words * sizeof *room) : NULL;
    if (room)
        heritage_build(variables, change, room);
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
    if (reaches_library && heritage_job_is_in_reach(true))
        return followed(command, line);

    /* The shell's loader would print an error, so the library leaves `environ` for good. */
    char **without = reaches_library ? NULL : changed_environment(HERITAGE_WITHHOLD, &words);

    if (without)
        PUBLISH(environ, without);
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
