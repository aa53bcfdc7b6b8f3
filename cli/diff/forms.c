#include "cli/diff/forms.h"

#include "cli/human.h"
#include "cli/json_writer.h"
#include "cli/output.h"

#include <math.h>

#define COLUMNS "%10s %9s %9s %7s %7s %9s %9s  "

enum { SCREEN_WIDTH = 100, NAME_WIDTH = 60, NEITHER = SIDES };

static const char *const letters[SIDES] = {"A", "B"};
static const char *const keys[SIDES + 1] = {"a", "b", NULL};

/* Closer times than this are called the same. */
static const double least_change = 0.02;

static double io_seconds(const struct comparison *comparison, unsigned side)
{
    return comparison->runs[side].findings.io_seconds;
}

static unsigned faster_side(const struct comparison *comparison)
{
    double a = io_seconds(comparison, 0);
    double b = io_seconds(comparison, 1);

    return fabs(a - b) <= least_change * fmax(a, b) ? NEITHER : b < a;
}

/* The one in which the slower run lost most, or NULL. */
static const struct change *costliest(const struct changes *changes, unsigned faster)
{
    for (size_t i = 0; faster != NEITHER && i < changes->count; i++)
        if (changes->list[i].sides[!faster].seconds > changes->list[i].sides[faster].seconds)
            return &changes->list[i];
    return NULL;
}

static void print_verdict(struct buffer *text, const struct comparison *comparison)
{
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest(&comparison->difference.layers, faster);

    if (faster == NEITHER) {
        output_format(text, "I/O took the same time in both: %s.",
                      human_seconds(io_seconds(comparison, 0)).text);
        return;
    }

    output_format(text, "%s is faster: its I/O took %s against %s.", letters[faster],
                  human_seconds(io_seconds(comparison, faster)).text,
                  human_seconds(io_seconds(comparison, !faster)).text);
    if (layer)
        output_format(text, " %s lost most in %s: %s.", letters[!faster],
                      layer->sides[!faster].name, human_seconds(fabs(change_seconds(layer))).text);
}

static void print_run(struct buffer *text, const struct summary *run, const char *letter)
{
    const char *epoch = job_info_value(&run->log.job, JOB_KEY_EPOCH_NAME);

    output_format(text, "%s: ", letter);
    human_add_path(text, run->path, SCREEN_WIDTH - strlen("A: "));
    output_format(text,
                  "\n   ran for %s: ", human_seconds(job_info_run_seconds(&run->log.job)).text);
    if (epoch)
        buffer_add_text(text, "epoch ");
    human_add_text(text, epoch ? epoch : run->log.job.command, NAME_WIDTH);
    buffer_add_char(text, '\n');
}

static struct human shown(const struct change_side *side, struct human figure)
{
    return side->name ? figure : (struct human){"-"};
}

static void print_change(struct buffer *text, const struct change *change)
{
    const struct change_side *a = &change->sides[0];
    const struct change_side *b = &change->sides[1];
    double seconds = change_seconds(change);
    char signed_seconds[sizeof(struct human) + 1] = {seconds < 0 ? '-' : '+'};
    size_t start = text->size;

    stpcpy(signed_seconds + (seconds != 0), human_seconds(fabs(seconds)).text);
    output_format(text, COLUMNS, signed_seconds, shown(a, human_seconds(a->seconds)).text,
                  shown(b, human_seconds(b->seconds)).text, shown(a, human_count(a->calls)).text,
                  shown(b, human_count(b->calls)).text, a->bytes ? human_bytes(a->bytes).text : "-",
                  b->bytes ? human_bytes(b->bytes).text : "-");
    if (!text->failed)
        human_add_path(text, b->name ? b->name : a->name, SCREEN_WIDTH - (text->size - start));
    buffer_add_char(text, '\n');
}

static void print_changes(struct buffer *text, const char *heading, const struct changes *changes,
                          size_t most)
{
    if (changes->count == 0)
        return;

    output_format(text, "\n" COLUMNS "%s\n", "change", "time A", "time B", "calls A", "calls B",
                  "bytes A", "bytes B", heading);
    for (size_t i = 0; i < changes->count && i < most; i++)
        print_change(text, &changes->list[i]);
    if (changes->count > most)
        output_format(text, "and %zu more, which --all shows\n", changes->count - most);
}

void diff_as_text(struct buffer *text, const struct comparison *comparison)
{
    print_verdict(text, comparison);
    buffer_add_char(text, '\n');
    for (unsigned side = 0; side < SIDES; side++)
        print_run(text, &comparison->runs[side], letters[side]);

    print_changes(text, "layer", &comparison->difference.layers, SIZE_MAX);
    print_changes(text, "cause", &comparison->difference.causes, SIZE_MAX);
    print_changes(text, "file", &comparison->difference.files, comparison->most_files);

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < comparison->runs[side].findings.lack_count; i++)
            output_format(text, "%s: %s\n", letters[side],
                          comparison->runs[side].findings.lacks[i]);
}

static void add_side(struct buffer *json, const char *key, const struct change_side *side)
{
    if (!side->name) {
        json_add_text(json, key, NULL);
        return;
    }

    json_open_group(json, key, '{');
    json_add_text(json, "name", side->name);
    json_add_real(json, "seconds", side->seconds);
    json_add_count(json, "calls", side->calls);
    json_add_count(json, "bytes", side->bytes);
    buffer_add_char(json, '}');
}

static void add_changes(struct buffer *json, const char *key, const struct changes *changes)
{
    json_open_group(json, key, '[');
    for (const struct change *at = changes->list; at < changes->list + changes->count; at++) {
        json_open_group(json, NULL, '{');
        json_add_text(json, "name", at->sides[at->sides[1].name != NULL].name);
        json_add_real(json, "change", change_seconds(at));
        for (unsigned side = 0; side < SIDES; side++)
            add_side(json, keys[side], &at->sides[side]);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void add_run(struct buffer *json, const char *key, const struct summary *run)
{
    json_open_group(json, key, '{');
    json_add_text(json, "log", run->path);
    json_add_text(json, "command", run->log.job.command);
    json_add_text(json, "epoch", job_info_value(&run->log.job, JOB_KEY_EPOCH_NAME));
    json_add_real(json, "run_time", job_info_run_seconds(&run->log.job));
    json_add_real(json, "io_time", run->findings.io_seconds);
    buffer_add_char(json, '}');
}

void diff_as_json(struct buffer *text, const struct comparison *comparison)
{
    unsigned faster = faster_side(comparison);
    const struct change *layer = costliest(&comparison->difference.layers, faster);
    struct buffer verdict = {0};

    print_verdict(&verdict, comparison);
    json_open_group(text, NULL, '{');
    json_add_text(text, "verdict", buffer_text(&verdict));
    json_add_text(text, "faster", keys[faster]);
    json_add_text(text, "layer", layer ? layer->sides[!faster].name : NULL);
    json_add_real(text, "change", io_seconds(comparison, 1) - io_seconds(comparison, 0));
    json_start_value(text, "over_threshold");
    buffer_add_text(text, comparison->is_over_threshold ? "true" : "false");

    for (unsigned side = 0; side < SIDES; side++)
        add_run(text, keys[side], &comparison->runs[side]);
    add_changes(text, "layers", &comparison->difference.layers);
    add_changes(text, "causes", &comparison->difference.causes);
    add_changes(text, "files", &comparison->difference.files);
    buffer_add_text(text, "}\n");

    text->failed |= verdict.failed;
    buffer_free(&verdict);
}
