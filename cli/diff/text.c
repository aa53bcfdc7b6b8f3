/* A comparison as tables for a terminal. */
#include "base/human.h"
#include "cli/diff/comparison.h"
#include "cli/table.h"

#include <math.h>
#include <stdio.h>

enum { SCREEN_WIDTH = 100, NAME_WIDTH = 60 };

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
                          size_t left_out)
{
    struct libscols_table *table = TABLE_CREATE(">change", ">time A", ">time B", ">calls A",
                                                ">calls B", ">bytes A", ">bytes B", heading);
    size_t count = BUFFER_COUNT(struct change, changes);

    BUFFER_EACH (const struct change, change, changes)
        add_line(table, change);
    print_table(text, table, count + left_out, count);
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

void comparison_add_text(struct buffer *text, const struct comparison *comparison)
{
    comparison_add_verdict(text, comparison);
    buffer_add_char(text, '\n');
    for (unsigned side = 0; side < SIDES; side++)
        print_run(text, comparison->documents[side], side_letters[side]);

    print_phases(text, comparison);
    print_changes(text, "layer", &comparison->difference.layers, 0);
    print_changes(text, "cause", &comparison->difference.causes, 0);
    print_changes(text, "file", &comparison->difference.files,
                  comparison->difference.file_count -
                      BUFFER_COUNT(struct change, &comparison->difference.files));

    for (unsigned side = 0; side < SIDES; side++)
        JSON_EACH (lack, json_get(comparison->documents[side], "lacks"))
            buffer_format(text, "%s: %s\n", side_letters[side], json_object_get_string(lack));
}
