/* `iotree diff`: its flags, and where each form of a comparison goes. */
#include "base/clock.h"
#include "base/human.h"
#include "base/listing.h"
#include "cli/diff/comparison.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/page/save.h"
#include "config/quantity.h"
#include "joblog/analysis/document.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A limit that wasn't given is 0. */
struct threshold {
    bool is_set;
    double percent;
    double seconds;
};

struct request {
    struct threshold threshold;
    comparison_form *form;
    const char *output; /* of a page; NULL if the user chose none */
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

/* A page goes where the other forms do, unless that is a terminal. */
static int deliver(struct buffer *text, const struct request *request)
{
    if (request->form != comparison_add_page)
        return output_finish(text, stdout);

    int status = !request->output && isatty(STDOUT_FILENO)
                     ? command_flush(page_save_and_tell(text, "diff.html"))
                     : page_save(text, request->output ? request->output : "-");

    buffer_free(text);
    return status;
}

static int print_comparison(struct comparison *comparison, const struct request *request)
{
    const struct threshold *threshold = &request->threshold;
    double growth = comparison_growth(comparison);
    double before = json_get_real(comparison->documents[0], "io_time");
    struct buffer text = {.failed =
                              json_has_failed() ||
                              !difference_finish(&comparison->difference, comparison->most_files)};

    comparison->is_over_threshold = threshold->is_set && growth > threshold->seconds &&
                                    growth > before * threshold->percent / 100;
    if (!text.failed)
        request->form(&text, comparison);

    int status = deliver(&text, request);

    if (status != EXIT_SUCCESS || !comparison->is_over_threshold)
        return status;
    return command_error("I/O time grew by %s, which is over the threshold",
                         human_seconds(growth).text);
}

/* Only a page shows a run's whole document. */
static int add_run(struct comparison *comparison, unsigned side, const char *path, bool is_for_page)
{
    struct analysis run;
    int status = EXIT_SUCCESS;

    if (is_for_page ? analysis_open(&run, path, NULL) : analysis_open_brief(&run, path)) {
        comparison->documents[side] = is_for_page ? document_make(&run) : document_make_brief(&run);
        difference_add_run(&comparison->difference, side, &run);
    } else {
        status = command_error("%s: %s", path, run.reader.log.problem);
    }

    analysis_close(&run);
    return status;
}

static int compare(char **paths, struct comparison *comparison, const struct request *request)
{
    int status = EXIT_SUCCESS;

    for (unsigned side = 0; side < SIDES && status == EXIT_SUCCESS; side++)
        status = add_run(comparison, side, paths[side], request->form == comparison_add_page);
    if (status == EXIT_SUCCESS)
        status = print_comparison(comparison, request);

    difference_free(&comparison->difference);
    for (unsigned side = 0; side < SIDES; side++)
        json_object_put(comparison->documents[side]);
    return status;
}

static void take_threshold(const struct flag *flag, const char *text)
{
    if (!parse_threshold(flag->field, text))
        command_refuse("--threshold takes a percentage or a time, such as 20%% or 2s, not '%s'",
                       text);
}

int diff_command(int argc, char **argv)
{
    struct request request = {0};
    bool has_all = false;
    bool is_json = false;
    bool is_html = false;
    const struct flag flags[] = {
        {"all", 0, NULL, flag_switch, &has_all, "every phase and file"},
        {"json", 0, NULL, flag_switch, &is_json,
         "one JSON object, with every file and exact numbers"},
        {"html", 0, NULL, flag_switch, &is_html,
         "one HTML page with the runs side by side; in place of a terminal, it goes to diff.html"},
        {"output", 'o', "FILE", flag_text, &request.output, "where that page goes"},
        {"threshold", 0, "LIMIT", take_threshold, &request.threshold,
         "exit with status 1 if B's I/O time is over A's by more than LIMIT: a percentage (20 or "
         "20%) or a time (500ms). With one of each, by both"},
        {0},
    };
    const struct syntax syntax = {
        .name = "diff",
        .usage = "[--all | --json | --html [-o FILE]] [--threshold LIMIT]... A B",
        .about = "Tells which of two logs, of runs or of epochs, spent less time in I/O, and what "
                 "changed: by phase, layer, cause and file, the largest change first.",
        .flags = flags,
        .notes = "Times are seconds of each job's wall time, and a layer's leaves out the layers "
                 "beneath it. Files are matched by the ends of their paths, so runs may have "
                 "directories of their own.",
        .operand = "LOG",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!operands[0] || !operands[1] || operands[SIDES])
        command_refuse("diff needs two logs%s", is_html ? "; a page's name follows -o" : "");
    if (is_json && is_html)
        command_refuse("choose --json or --html");
    if (request.output && (!is_html || !*request.output))
        command_refuse("-o takes the name of the page that --html makes");
    for (unsigned side = 0; request.output && side < SIDES; side++)
        if (path_is_same_file(operands[side], request.output))
            return command_error("%s: the page would replace its own log", request.output);

    struct comparison comparison = {.most_files = is_html              ? PAGE_FILES
                                                  : is_json || has_all ? SIZE_MAX
                                                                       : SCREEN_FILES};

    request.form = is_html   ? comparison_add_page
                   : is_json ? comparison_add_json
                             : comparison_add_text;
    return compare(operands, &comparison, &request);
}
