#include "cli/command.h"
#include "cli/show_log.h"

#include <getopt.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: iotree show [--depth N] [--filter GLOBS] LOG\n"
    "Prints a log's files by directory, most bytes first. A directory's line is the total of all\n"
    "that is under it.\n\n"
    "  --depth N       only N levels under the top\n"
    "  --filter GLOBS  only files whose path, directory or base name matches one of these\n"
    "                  patterns, for example '*.h5,/scratch/run1'\n";

static bool read_depth(const char *text, unsigned long *depth)
{
    *depth = strtoul(text, NULL, 10);
    return *text && text[strspn(text, "0123456789")] == '\0';
}

int show_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"depth", required_argument, NULL, 'd'},
        {"filter", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct show_options chosen = {.depth = ULONG_MAX};

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            if (!read_depth(optarg, &chosen.depth))
                return command_usage_error(argv[0], "--depth takes a number, not '%s'", optarg);
            break;
        case 'f':
            chosen.filter = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return command_bad_option(argv, option);
        }
    }

    if (argc - optind != 1)
        return command_usage_error(argv[0], "show takes one log");
    return show_log(argv[optind], &chosen);
}
