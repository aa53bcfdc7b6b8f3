#include "cli/command.h"
#include "cli/job_folder.h"
#include "cli/run_child.h"
#include "cli/run_descriptors.h"
#include "cli/run_environment.h"
#include "cli/run_log.h"
#include "cli/run_program.h"
#include "config/settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As shells report them. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

static const char help[] =
    "Usage: iotree run [--log-dir DIR] [--quiet] [--] PROGRAM [ARGUMENT...]\n"
    "Runs a program, and writes one log of the file I/O of all its processes.\n\n"
    "  --log-dir DIR  where the log goes (default: IOTREE_LOG_DIR, or the current folder)\n"
    "  --quiet        don't print the summary and the log's path on stderr\n\n"
    "The program keeps its streams, terminal and signals, and iotree ends as the program did.\n"
    "If it was never started, the status is 127 when it wasn't found, 126 when it can't be\n"
    "executed, 2 for a usage error and 1 otherwise.\n";

struct run {
    char **command;
    struct settings settings;
    bool quiet;

    struct program program;
    struct job_folder folder;
    struct child child;
};

static int cannot_start(const char *name, int error)
{
    bool missing = error == ENOENT || error == ENOTDIR;

    command_error("%s: %s", name,
                  missing && !strchr(name, '/') ? "command not found" : strerror(error));
    return missing ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

/* Gives EXIT_SUCCESS if the program is now running. */
static int start(struct run *run)
{
    if (!environment_join_job(&run->folder))
        return EXIT_FAILURE;

    if (run->program.unprobed)
        command_error("%s can't be probed (%s): its own I/O will be missing from the log",
                      run->command[0], run->program.unprobed);

    int error = child_start(&run->child, run->program.path, run->command);

    return error ? cannot_start(run->program.path, error) : EXIT_SUCCESS;
}

static void save_log(struct run *run)
{
    const struct run_log log = {
        .command = run->command,
        .unprobed = run->program.unprobed,
        .life = &run->child.life,
        .settings = &run->settings,
        .quiet = run->quiet,
    };

    run_log_save(&log, &run->folder);
}

static int profile(struct run *run)
{
    descriptors_plug_closed_streams();

    int error = program_find(&run->program, run->command[0]);
    if (error)
        return cannot_start(run->command[0], error);

    /* From here on, no signal may end us and leave the job's folder behind. */
    child_hold_signals(&run->child);
    if (!run_log_check_folder(run->settings.log_dir) ||
        !job_folder_create(&run->folder, run->settings.spool_dir))
        return EXIT_FAILURE;

    int status = start(run);
    if (status != EXIT_SUCCESS) {
        job_folder_remove(&run->folder);
        return status;
    }

    child_wait(&run->child,
               (struct dump_signals){run->settings.stats_trigger.signals, &run->folder});
    save_log(run);
    return child_end_alike(&run->child);
}

int run_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"log-dir", required_argument, NULL, 'l'},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct run run = {0};
    const char *log_dir = NULL;

    /* The '+' leaves the options after the program's name to the program. */
    for (int option; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            log_dir = optarg;
            break;
        case 'q':
            run.quiet = true;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return command_bad_option(argv, option);
        }
    }

    if (optind == argc)
        return command_usage_error(argv[0], "run needs a program");
    if (log_dir && !*log_dir)
        return command_usage_error(argv[0], "--log-dir needs a value");

    run.command = argv + optind;
    settings_read(&run.settings);
    if (log_dir)
        run.settings.log_dir = log_dir;
    return profile(&run);
}
