/* `iotree diff`: the difference of two analyses, as text or JSON. */
#include "base/clock.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/table.h"
#include "config/quantity.h"
#include "joblog/analysis/difference.h"
#include "joblog/analysis/document.h"

#include <math.h>
#include <stdlib.h>

enum { SCREEN_FILES = 8, SCREEN_WIDTH = 100, NAME_WIDTH = 60, NEITHER = SIDES };

static const char *const letters[SIDES] = {"A", "B"};

/* Closer times than this are called the same. */
static const double least_change = 0.02;

struct comparison {
    struct analysis runs[SIDES];
    json_object *documents[SIDES];
    struct difference difference;
    size_t most_files;
    bool is_over_threshold;
};

typedef void diff_form(struct buffer *text, const struct comparison *comparison);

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

static double io_seconds(const struct comparison *comparison, unsigned side)
{
    return json_get_real(comparison->documents[side], "io_time");
}

static unsigned faster_side(const struct comparison *comparison)
{
    double a = io_seconds(comparison, 0);
    double b = io_seconds(comparison, 1);

    return fabs(a - b) <= least_change * fmax(a, b) ? NEITHER : b < a;
}

/* The layer in which the slower run lost most, or NULL. */
static const struct change *costliest_layer(const struct comparison *comparison, unsigned faster)
{
    BUFFER_EACH (const struct change, layer, &comparison->difference.layers)
        if (faster != NEITHER && layer->sides[!faster].seconds > layer->sides[faster].seconds)
            return layer;
    return NULL;
}

static void print_verdict(struct buffer *text, const struct comparison *comparison)
{
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest_layer(comparison, faster);

    if (faster == NEITHER) {
        buffer_format(text, "I/O took the same time in both: %s.",
                      human_seconds(io_seconds(comparison, 0)).text);
        return;
    }

    buffer_format(text, "%s is faster: its I/O took %s against %s.", letters[faster],
                  human_seconds(io_seconds(comparison, faster)).text,
                  human_seconds(io_seconds(comparison, !faster)).text);
    if (layer)
        buffer_format(text, " %s lost most in %s: %s.", letters[!faster],
                      layer->sides[!faster].name, human_seconds(fabs(change_seconds(layer))).text);
}

static void print_run(struct buffer *text, const json_object *document, const char *letter)
{
    const char *epoch = json_get_text(document, "epoch");

    buffer_format(text, "%s: ", letter);
    human_add_path(text, json_get_text(document, "log"), SCREEN_WIDTH - strlen("A: "));
    buffer_format(text, "\n   ran for %s: %s",
                  human_seconds(json_get_real(document, "run_time")).text, epoch ? "epoch " : "");
    human_add_text(text, epoch ? epoch : json_get_text(document, "command"), NAME_WIDTH);
    buffer_add_char(text, '\n');
}

static struct human signed_seconds(double seconds)
{
    struct human text;

    snprintf(text.text, sizeof text.text, "%s%.30s",
             seconds < 0   ? "-"
             : seconds > 0 ? "+"
                           : "",
             human_seconds(fabs(seconds)).text);
    return text;
}

static void print_table(struct buffer *text, struct libscols_table *table, size_t count,
                        size_t most)
{
    if (count > 0)
        buffer_add_char(text, '\n');
    table_print(text, table, SCREEN_WIDTH);
    if (count > most)
        buffer_format(text, "and %zu more, which --all shows\n", count - most);
}

static void add_line(struct libscols_table *table, const struct change *change)
{
    const struct change_side *a = &change->sides[0];
    const struct change_side *b = &change->sides[1];

    TABLE_ADD(
        table, signed_seconds(change_seconds(change)).text,
        a->name ? human_seconds(a->seconds).text : "-",
        b->name ? human_seconds(b->seconds).text : "-", a->name ? human_count(a->calls).text : "-",
        b->name ? human_count(b->calls).text : "-", a->bytes ? human_bytes(a->bytes).text : "-",
        b->bytes ? human_bytes(b->bytes).text : "-", b->name ? b->name : a->name);
}

static void print_changes(struct buffer *text, const char *heading, const struct buffer *changes,
                          size_t most)
{
    struct libscols_table *table = TABLE_CREATE(">change", ">time A", ">time B", ">calls A",
                                                ">calls B", ">bytes A", ">bytes B", heading);
    size_t count = 0;

    BUFFER_EACH (const struct change, change, changes)
        if (count++ < most)
            add_line(table, change);
    print_table(text, table, count, most);
}

static struct human phase_cell(const json_object *pair, unsigned side, const char *key)
{
    const json_object *phase = json_get(pair, side_keys[side]);

    if (!phase)
        return (struct human){"-"};
    if (key)
        return human_seconds(json_get_real(phase, key));
    return human_bytes(json_get_count(phase, "bytes_read") +
                       json_get_count(phase, "bytes_written"));
}

static void print_phases(struct buffer *text, const struct comparison *comparison)
{
    json_object *pairs = difference_of_phases(comparison->documents);
    struct libscols_table *table = TABLE_CREATE(">change", ">time A", ">time B", ">stall A",
                                                ">stall B", ">bytes A", ">bytes B", "phase");

    JSON_EACH (pair, pairs)
        if (pair_at < comparison->most_files)
            TABLE_ADD(table, signed_seconds(json_get_real(pair, "change")).text,
                      phase_cell(pair, 0, "time").text, phase_cell(pair, 1, "time").text,
                      phase_cell(pair, 0, "stall_time").text,
                      phase_cell(pair, 1, "stall_time").text, phase_cell(pair, 0, NULL).text,
                      phase_cell(pair, 1, NULL).text, json_get_text(pair, "name"));
    print_table(text, table, json_length(pairs), comparison->most_files);
    text->failed |= json_has_failed();
    json_object_put(pairs);
}

static void print_text(struct buffer *text, const struct comparison *comparison)
{
    print_verdict(text, comparison);
    buffer_add_char(text, '\n');
    for (unsigned side = 0; side < SIDES; side++)
        print_run(text, comparison->documents[side], letters[side]);

    print_phases(text, comparison);
    print_changes(text, "layer", &comparison->difference.layers, SIZE_MAX);
    print_changes(text, "cause", &comparison->difference.causes, SIZE_MAX);
    print_changes(text, "file", &comparison->difference.files, comparison->most_files);

    for (unsigned side = 0; side < SIDES; side++)
        JSON_EACH (lack, json_get(comparison->documents[side], "lacks"))
            buffer_format(text, "%s: %s\n", letters[side], json_object_get_string(lack));
}

static json_object *change_as_json(const struct change *change)
{
    json_object *item = json_put_object(NULL, NULL);

    json_put_text(item, "name", change->sides[change->sides[1].name != NULL].name);
    json_put_real(item, "change", change_seconds(change));

    for (unsigned side = 0; side < SIDES; side++) {
        const struct change_side *figures = &change->sides[side];

        if (!figures->name) {
            json_put_text(item, side_keys[side], NULL);
            continue;
        }

        json_object *run = json_put_object(item, side_keys[side]);

        json_put_text(run, "name", figures->name);
        json_put_real(run, "seconds", figures->seconds);
        json_put_count(run, "calls", figures->calls);
        json_put_count(run, "bytes", figures->bytes);
    }
    return item;
}

static void put_changes(json_object *parent, const char *key, const struct buffer *changes)
{
    struct buffer column = {0};

    BUFFER_EACH (const struct change, change, changes)
        json_print(json_column_next(&column), change_as_json(change));
    json_put_column(parent, key, &column);
}

static void print_json(struct buffer *text, const struct comparison *comparison)
{
    static const char *const facts[] = {"log", "command", "epoch", "run_time", "io_time"};
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest_layer(comparison, faster);
    json_object *root = json_put_object(NULL, NULL);
    struct buffer verdict = {0};

    print_verdict(&verdict, comparison);
    json_take_text(root, "verdict", &verdict);
    json_put_text(root, "faster", side_keys[faster]);
    json_put_text(root, "layer", layer ? layer->sides[!faster].name : NULL);
    json_put_real(root, "change", io_seconds(comparison, 1) - io_seconds(comparison, 0));
    json_put_flag(root, "over_threshold", comparison->is_over_threshold);

    for (unsigned side = 0; side < SIDES; side++) {
        json_object *run = json_put_object(root, side_keys[side]);

        for (size_t i = 0; run && i < COUNT_OF(facts); i++)
            json_object_object_add(
                run, facts[i], json_object_get(json_get(comparison->documents[side], facts[i])));
    }

    json_put(root, "phases", difference_of_phases(comparison->documents));
    put_changes(root, "layers", &comparison->difference.layers);
    put_changes(root, "causes", &comparison->difference.causes);
    put_changes(root, "files", &comparison->difference.files);
    json_print(text, root);
    buffer_add_char(text, '\n');
}

static int print_comparison(struct comparison *comparison, const struct threshold *threshold,
                            diff_form *form)
{
    double growth = io_seconds(comparison, 1) - io_seconds(comparison, 0);
    struct buffer text = {.failed = json_has_failed() ||
                                    !difference_make(&comparison->difference, comparison->runs)};

    comparison->is_over_threshold = threshold->is_set && growth > threshold->seconds &&
                                    growth > io_seconds(comparison, 0) * threshold->percent / 100;
    if (!text.failed)
        form(&text, comparison);

    int status = output_finish(&text, stdout);

    if (status != EXIT_SUCCESS || !comparison->is_over_threshold)
        return status;
    return command_error("I/O time grew by %s, which is over the threshold",
                         human_seconds(growth).text);
}

static int compare(char **paths, struct comparison *comparison, const struct threshold *threshold,
                   diff_form *form)
{
    int status = EXIT_SUCCESS;
    unsigned opened = 0;

    for (; opened < SIDES && status == EXIT_SUCCESS; opened++) {
        struct analysis *run = &comparison->runs[opened];

        if (analysis_open(run, paths[opened], NULL))
            comparison->documents[opened] = document_make(run);
        else
            status = command_error("%s: %s", paths[opened], run->reader.log.problem);
    }

    if (status == EXIT_SUCCESS)
        status = print_comparison(comparison, threshold, form);

    difference_free(&comparison->difference);
    while (opened-- > 0) {
        json_object_put(comparison->documents[opened]);
        analysis_close(&comparison->runs[opened]);
    }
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
    struct threshold threshold = {0};
    bool has_all = false;
    bool is_json = false;
    const struct flag flags[] = {
        {"all", 0, NULL, flag_switch, &has_all, "every phase and file"},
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
                 "changed: by phase, layer, cause and file, the largest change first.",
        .flags = flags,
        .notes = "Times are seconds of each job's wall time, and a layer's leaves out the layers "
                 "beneath it. Files are matched by the ends of their paths, so runs may have "
                 "directories of their own.",
        .operand = "LOG",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!operands[0] || !operands[1] || operands[SIDES])
        command_refuse("diff needs two logs");

    struct comparison comparison = {.most_files = has_all ? SIZE_MAX : SCREEN_FILES};

    return compare(operands, &comparison, &threshold, is_json ? print_json : print_text);
}
