#include "cli/summary.h"

#include "cli/command.h"
#include "cli/output.h"
#include "cli/summary_forms.h"
#include "job/late.h"

#include <getopt.h>
#include <stdlib.h>

static const char help[] =
    "Usage: iotree summary [--json] LOG...\n"
    "Prints what a job read and wrote, how long that took, and its busiest files.\n\n"
    "  --json  one JSON object a log, each on a line of its own, with exact numbers\n\n"
    "Times are those spent inside calls, added up over files and processes, and a rate is bytes\n"
    "over that time. Files and directories are ranked by time; a directory's line leaves out its\n"
    "subdirectories. The layer \"system\" is all I/O under system prefixes such as /usr.\n";

static int summarize(FILE *out, const char *path, summary_form *form)
{
    struct summary summary = {.path = path};
    struct buffer text = {0};
    int status;

    if (log_open_with_late(&summary.log, path) && profile_read(&summary.profile, &summary.log, NULL)) {
        directories_rank(summary.profile.files.root, &summary.files, &summary.directories);
        form(&text, &summary);
        status = output_finish(&text, out);
    } else {
        status = command_error("%s: %s", path, summary.log.problem);
    }

    profile_free(&summary.profile);
    log_close(&summary.log);
    return status;
}

int summary_print_brief(FILE *out, const char *log_path)
{
    return summarize(out, log_path, summary_as_brief);
}

/* A bad log doesn't keep the others from being printed. */
static int summarize_each(char **paths, int count, summary_form *form)
{
    int status = EXIT_SUCCESS;

    for (int i = 0; i < count; i++) {
        if (i > 0 && form == summary_as_screen)
            putchar('\n');
        if (summarize(stdout, paths[i], form) != EXIT_SUCCESS)
            status = EXIT_FAILURE;
    }
    return status;
}

int summary_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    summary_form *form = summary_as_screen;

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            form = summary_as_json;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return command_bad_option(argv, option);
        }
    }

    if (optind == argc)
        return command_usage_error(argv[0], "summary needs a log");
    return summarize_each(argv + optind, argc - optind, form);
}
