#include "base/clock.h"
#include "cli/diff/forms.h"
#include "cli/flags.h"
#include "cli/human.h"
#include "cli/output.h"
#include "config/quantity.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

enum { SCREEN_FILES = 8 };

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

static int take_threshold(const struct flag *flag, const char *text)
{
    if (parse_threshold(flag->field, text))
        return EXIT_SUCCESS;
    return command_usage_error(
        "diff", "--threshold takes a percentage or a time, such as 20%% or 2s, not '%s'", text);
}

int diff_command(int argc, char **argv)
{
    struct threshold threshold = {0};
    bool has_all = false;
    bool is_json = false;
    const struct flag flags[] = {
        {"all", 0, NULL, flag_switch, &has_all, "every file"},
        {"json", 0, NULL, flag_switch, &is_json,
         "one JSON object, with every file and exact numbers"},
        {"threshold", 0, "LIMIT", take_threshold, &threshold,
         "exit with status 1 if B's I/O time is over A's by more than LIMIT: a percentage (20 or "
         "20%) or a time (500ms). With one of each, by both"},
        {0},
    };
    const struct syntax syntax = {
        .name = "diff",
        .usage = "[--all | --json] [--threshold LIMIT]... A B",
        .about = "Tells which of two logs, of runs or of epochs, spent less time in I/O, and what "
                 "changed: by layer, cause and file, the largest change first.",
        .flags = flags,
        .notes = "Times are seconds of each job's wall time, and a layer's leaves out the layers "
                 "beneath it. Files are matched by the ends of their paths, so runs may have "
                 "directories of their own.",
        .operand = "LOG",
    };
    int status = flags_read(&syntax, argc, argv);

    if (status != FLAGS_ACCEPTED)
        return status;
    if (argc - optind != SIDES)
        return command_usage_error(argv[0], "diff needs two logs");

    struct comparison comparison = {.most_files = has_all ? SIZE_MAX : SCREEN_FILES};

    return compare(argv + optind, &comparison, &threshold, is_json ? diff_as_json : diff_as_text);
}
