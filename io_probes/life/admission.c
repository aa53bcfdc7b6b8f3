#include "io_probes/life/admission.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/listing.h"
#include "base/syscall.h"
#include "config/glob.h"
#include "config/quantity.h"
#include "config/variables.h"
#include "joblog/jobs/spool_name.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>

enum { LONGEST_NOTED_NAME = 30 };

/* The prolog's context stays in the task's own variables. But while the prolog runs, the task is
 * still a copy of slurmstepd. */
bool admission_is_slurm_script(void)
{
    const char *context = variable_value("SLURM_SCRIPT_CONTEXT");
    char path[PROC_PATH_ROOM];
    char name[32];
    uint64_t task;

    if (strcmp(context, "prolog_task") != 0)
        return strcmp(context, "epilog_task") == 0;
    if (!quantity_whole(span_of(variable_value("SLURM_TASK_PID")), INT32_MAX, &task))
        return false;

    file_read_text(file_proc_path(path, task, "comm"), name, sizeof name);
    return starts_with(name, "slurmstepd");
}

static bool is_listed(const struct text_list *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];

        if (strchr(pattern, '/') ? glob_covers_path(pattern, path)
                                 : glob_matches(pattern, path_base(path)))
            return true;
    }
    return false;
}

static void leave_note(const char *folder, const char *program)
{
    char text[LONGEST_NOTED_NAME + sizeof " (in IOTREE_SKIP)"];
    struct buffer link = {0};

    stpcpy(mempcpy(text, program, strnlen(program, LONGEST_NOTED_NAME)), " (in IOTREE_SKIP)");
    BUFFER_JOIN(&link, folder, "/");
    buffer_add_signed(&link, SYSCALL(getpid));
    buffer_add_char(&link, '-');
    buffer_add_padded(&link, clock_steady_ns(), 20);
    SYSCALL(symlinkat, text, AT_FDCWD, BUFFER_JOIN(&link, SKIPPED_SUFFIX));
    buffer_free(&link);
}

/* A script is started by its own path, and the file that runs is its interpreter. */
bool admission_skips_program(const struct settings *settings)
{
    static BULKY char running[PATH_MAX];

    if (settings->skip.count == 0)
        return false;

    const char *started = (const char *)getauxval(AT_EXECFN);
    const char *match = started && is_listed(&settings->skip, started) ? started : NULL;

    if (!match && SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", running, PATH_MAX - 1) > 0 &&
        is_listed(&settings->skip, running))
        match = running;

    if (match && *settings->job)
        leave_note(settings->job, path_base(match));
    return match != NULL;
}
