#include "io_probes/kernel/tracer/exec.h"

#include "base/executable.h"
#include "base/listing.h"
#include "base/warn.h"
#include "config/types.h"
#include "config/variables.h"
#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/memory.h"
#include "io_probes/kernel/tracer/own_mounts.h"
#include "io_probes/kernel/tracer/stop.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

static struct buffer text;

/* As its probes would find: it is told to count nothing, or is another `iotree run`'s. */
static bool is_left_out(const struct tracee *process)
{
    struct process_variables memory = {0};
    char *const *variables = variables_of_process(&memory, (uint64_t)process->pid);
    const char *job = variable_among(variables, JOB_VARIABLE);
    bool is_elsewhere = *job && strcmp(job, runtime_settings.job) != 0;
    bool is_disabled = false;

    switch_type.parse(variable_among(variables, "IOTREE_DISABLE"), &is_disabled, NULL);
    process_variables_free(&memory);
    return is_elsewhere || is_disabled;
}

/* The kernel grants none to a program under an unprivileged tracer or filter. */
static void warn_of_privileges(const struct traced_thread *thread)
{
    struct stat file = {0};

    if (stat(proc_path(thread_proc_id(thread), "exe", -1).text, &file) != 0 || geteuid() == 0)
        return;

    if (((file.st_mode & S_ISUID) && file.st_uid != geteuid()) ||
        ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getegid()))
        WARN(thread->process->program, " is setuid or setgid, and under --syscalls it ran without ",
             "those privileges");
}

/* Overwrites our path with separators, in an entry for LD_PRELOAD that is at `address`. */
static void blank_out_probes(const struct traced_thread *thread, const char *entry,
                             uintptr_t address)
{
    const char *name = strstr(entry, "/" PROBES_FILE);
    const char *start = name;
    char separators[PATH_MAX];

    if (!name)
        return;

    while (!strchr("=: ", start[-1]))
        start--;

    size_t size = MIN((size_t)(name - start) + strlen("/" PROBES_FILE), sizeof separators);

    memory_write(thread, address + (size_t)(start - entry), memset(separators, ':', size), size);
}

/* Some loaders give up on the probes. A parent with probes takes them out of such a program's
 * environment, but this one's parent may have had none. */
static void withhold_probes(const struct traced_thread *thread)
{
    struct proc_id id = thread_proc_id(thread);
    struct proc_stat stat;

    if (!executable_inspect(AT_FDCWD, proc_path(id, "exe", -1).text).rejects_preload ||
        !proc_read_stat(NULL, id, &stat))
        return;

    proc_load(&text, id, "environ", -1);
    EACH_STRING (entry, &text)
        if (starts_with(entry, "LD_PRELOAD="))
            blank_out_probes(thread, entry,
                             stat.fields[STAT_ENVIRONMENT] + (size_t)(entry - text.bytes));
}

void exec_note_program(struct traced_thread *thread)
{
    struct tracee *process = thread->process;
    char directory[PATH_MAX];

    snprintf(process->program, sizeof process->program, "%s",
             path_base(proc_load(&text, thread_proc_id(thread), "cmdline", -1)));
    process->is_on_trial = process->borrows_memory = process->shares_descriptors = false;
    process->probes = (struct probes){0};
    process->is_counted = !is_left_out(process);
    if (!own_mounts_may_hold(thread, proc_link(&text, thread_proc_id(thread), "exe", -1))) {
        warn_of_privileges(thread);
        withhold_probes(thread);
    }
    if (!counting_turn_to(thread))
        return;

    long length = subject_working_directory(directory, sizeof directory);

    free(process->first_directory);
    process->first_directory = strndup(directory, (size_t)MAX(length, 0));
    if (!stop_is_native(thread->tid))
        counting_give_up("built for another architecture");
    counting_end_turn();
}
