/* `iotree run`: finds the program, begins its job, waits for it and saves its log. environment.c
 * prepares its variables and child.c starts it. While it runs, relay.c stands in for it, and
 * tending.c looks after its job's folder. */
#include "cli/command.h"
#include "base/warn.h"
#include "cli/flags.h"
#include "cli/run/child.h"
#include "cli/run/environment.h"
#include "cli/run/log_folder.h"
#include "cli/run/program.h"
#include "cli/summary/text.h"
#include "joblog/jobs/finish.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Writes the logs, removes the job's folder and prints the summary. If they can't be written, the
 * folder stays, and a line on stderr names it. */
static void save_log(const char *folder, const struct manifest_head *manifest, bool quiet)
{
    struct finish_result result = {0};
    struct buffer folders = {0};

    strings_add(&folders, folder);
    if (!job_finish(&folders, NULL, &result))
        WARN(buffer_text(&result.problem));
    else if (!manifest->is_finished)
        WARN("there is no log: the job's counters in ", folder, " were removed while it ran");

    EACH_STRING (path, &result.logs) {
        if (quiet || result.is_follower)
            break;

        summary_print(stderr, path, summary_as_brief);
        WARN("the log is ", path);
    }

    finish_result_free(&result);
    buffer_free(&folders);
}

/* As shells report them. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

struct run {
    char **command;
    struct sources sources;
    struct settings settings;
    bool quiet;
    bool syscalls;

    struct program program;
    const char *folder;
    struct manifest_head *manifest;
    struct child child;
    struct tending tending;
};

static int cannot_start(const char *name, int error)
{
    bool missing = error == ENOENT || error == ENOTDIR;

    command_error("%s: %s", name,
                  missing && !strchr(name, '/') ? "command not found" : strerror(error));
    return missing ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

static bool is_shortage(int error)
{
    return error == EMFILE || error == ENFILE || error == EAGAIN || error == ENOMEM;
}

static int become_program(struct run *run)
{
    return cannot_start(run->program.path,
                        child_become(&run->child, run->program.path, run->command));
}

/* Gives EXIT_SUCCESS if the program is now running, and else removes the job's folder. */
static int start(struct run *run)
{
    if (!environment_join_job(run->folder, !run->program.rejects_probes) ||
        (run->syscalls && !tracing_start(&run->child.tracing))) {
        job_folder_remove(run->folder);
        return EXIT_FAILURE;
    }

    if (run->program.unprobed)
        command_error("%s can't be probed (%s): its own I/O will be missing from the log",
                      run->command[0], run->program.unprobed);

    tending_prepare(&run->tending, run->folder, run->manifest, &run->settings);

    int error = child_start(&run->child, run->program.path, run->command);

    tracing_let_go(&run->child.tracing);
    if (!error)
        return EXIT_SUCCESS;

    ucx_receiver_close(run->tending.ucx, NULL);
    job_folder_remove(run->folder);
    if (error == ECANCELED)
        return EXIT_FAILURE;
    if (!is_shortage(error) || run->syscalls)
        return cannot_start(run->program.path, error);

    /* The probes then make a job of their own, as under plain preloading. */
    unsetenv(JOB_VARIABLE);
    return become_program(run);
}

static bool begin_job(struct run *run)
{
    static struct buffer folder;
    struct buffer line = {0};

    buffer_add_text(&line, run->command[0]);
    for (char **word = run->command + 1; *word; word++) {
        buffer_add_char(&line, ' ');
        buffer_add_text(&line, *word);
    }

    const struct manifest_request request = {
        .command = buffer_text(&line),
        .program = path_base(run->command[0]),
        .unprobed = run->program.unprobed,
    };
    bool has_begun = manifest_begin_job(&folder, &request, &run->settings);

    buffer_free(&line);
    run->folder = buffer_text(&folder);
    run->manifest = has_begun ? manifest_hold(run->folder, NULL) : NULL;
    if (has_begun && !run->manifest) {
        command_error("can't map the manifest in %s; the program runs, but there will be no log",
                      run->folder);
        job_folder_remove(run->folder);
    }
    return run->manifest != NULL;
}

static int profile(struct run *run)
{
    child_plug_closed_streams();

    int error = program_find(&run->program, run->command[0]);
    if (error)
        return cannot_start(run->command[0], error);

    /* The tracer follows such a program, or says that it can't. */
    if (run->syscalls)
        run->program.unprobed = NULL;

    /* From here on, no signal may end us and leave the job's folder behind. */
    child_hold_signals(&run->child);
    if (!log_folder_check(&run->settings) ||
        !environment_pass_settings(&run->settings, &run->sources))
        return EXIT_FAILURE;
    if (!begin_job(run))
        return environment_join_job(NO_JOB_FOLDER, !run->program.rejects_probes)
                   ? become_program(run)
                   : EXIT_FAILURE;

    run->child.life = &run->manifest->life;

    int status = start(run);
    if (status != EXIT_SUCCESS)
        return status;

    child_wait(&run->child, &run->tending, &run->settings);
    save_log(run->folder, run->manifest, run->quiet);

    /* Whoever killed the program doesn't want to wait for other jobs' logs. */
    if (!WIFSIGNALED(run->child.life->wait_status))
        recover_in_passing(run->folder, run->quiet);
    return child_end_alike(&run->child);
}

int run_command(int argc, char **argv)
{
    static struct run run;
    const struct flag flags[] = {
        {"quiet", 0, NULL, flag_switch, &run.quiet,
         "don't print the summary and the log's path on stderr"},
        {"syscalls", 0, NULL, flag_switch, &run.syscalls,
         "also count the system calls that bypass glibc, as in Go and static programs, by stopping "
         "each"},
        {0},
    };
    const struct syntax syntax = {
        .name = "run",
        .usage = "[FLAG...] [--] PROGRAM [ARGUMENT...]",
        .about = "Runs a program, and writes one log of the file I/O of all its processes.\nThe "
                 "program keeps its streams, terminal and signals, and iotree ends as the program "
                 "did. If it was never started, the status is 127 when it wasn't found, 126 when "
                 "it can't be executed, 2 for a usage error and 1 otherwise.",
        .flags = flags,
        .notes =
            "Each flag below is also a variable (--log-dir is IOTREE_LOG_DIR) and a key of the "
            "config file. Flags beat variables, which beat the file. A flag that takes a list may "
            "be repeated, and a switch is turned off with =no, as in --mpi-reduce=no.",
        .operand = "PROGRAM",
        .settings = &run.sources,
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!*operands)
        command_refuse("run needs a program");

    run.command = operands;
    settings_read_from(&run.settings, &run.sources);
    environment_resolve_collectors(&run.settings);
    return profile(&run);
}
