#include "cli/command.h"
#include "base/clock.h"
#include "cli/diff/forms.h"
#include "cli/human.h"
#include "cli/output.h"
#include "config/quantity.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

enum { SCREEN_FILES = 8 };

static const char help[] =
    "Usage: iotree diff [--all | --json] [--threshold LIMIT]... A B\n"
    "Tells which of two logs, of runs or of epochs, spent less time in I/O, and what changed: by\n"
    "layer, cause and file, the largest change first.\n\n"
    "  --all              every file\n"
    "  --json             one JSON object, with every file and exact numbers\n"
    "  --threshold LIMIT  exit with status 1 if B's I/O time is over A's by more than LIMIT: a\n"
    "                     percentage (20 or 20%) or a time (500ms). With one of each, by both\n\n"
    "Times are seconds of each job's wall time, and a layer's leaves out the layers beneath it.\n"
    "Files are matched by the ends of their paths, so runs may have directories of their own.\n";

/* A limit that wasn't given is 0. */
struct threshold {
    bool is_set;
    double percent;
    double seconds;
};

static bool parse_threshold(struct threshold *threshold, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    uint64_t ns;

    threshold->is_set = true;
    if (end != text && (!*end || strcmp(end, "%") == 0)) {
        threshold->percent = number;
        return number >= 0 && isfinite(number);
    }

    if (quantity_interval((struct span){text, strlen(text)}, &ns))
        return false;
    threshold->seconds = (double)ns / NS_PER_SECOND;
    return true;
}

static int print_comparison(struct comparison *comparison, const struct threshold *threshold,
                            diff_form *form)
{
    const struct summary *a = &comparison->runs[0];
    const struct summary *b = &comparison->runs[1];
    const struct compared_run runs[SIDES] = {{&a->profile, &a->findings},
                                             {&b->profile, &b->findings}};
    double growth = b->findings.io_seconds - a->findings.io_seconds;
    struct buffer text = {.failed = !difference_make(&comparison->difference, runs)};

    comparison->is_over_threshold = threshold->is_set && growth > threshold->seconds &&
                                    growth > a->findings.io_seconds * threshold->percent / 100;
    if (!text.failed)
        form(&text, comparison);

    int status = output_finish(&text, stdout);

    if (status != EXIT_SUCCESS || !comparison->is_over_threshold)
        return status;

    fflush(stdout);
    return command_error("I/O time grew by %s, which is over the threshold",
                         human_seconds(growth).text);
}

static int compare(char **paths, struct comparison *comparison, const struct threshold *threshold,
                   diff_form *form)
{
    int status = EXIT_FAILURE;

    if (summary_open(&comparison->runs[0], paths[0])) {
        if (summary_open(&comparison->runs[1], paths[1]))
            status = print_comparison(comparison, threshold, form);
        difference_free(&comparison->difference);
        summary_close(&comparison->runs[1]);
    }
    summary_close(&comparison->runs[0]);
    return status;
}

int diff_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},
        {"threshold", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct comparison comparison = {.most_files = SCREEN_FILES};
    struct threshold threshold = {0};
    diff_form *form = diff_as_text;

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'a':
            comparison.most_files = SIZE_MAX;
            break;
        case 'j':
            form = diff_as_json;
            break;
        case 't':
            if (!parse_threshold(&threshold, optarg))
                return command_usage_error(
                    argv[0],
                    "--threshold takes a percentage or a time, such as 20%% or 2s, not '%s'",
                    optarg);
            break;
        default:
            return command_help_or_bad_option(argv, option, help);
        }
    }

    if (argc - optind != SIDES)
        return command_usage_error(argv[0], "diff needs two logs");
    return compare(argv + optind, &comparison, &threshold, form);
}
