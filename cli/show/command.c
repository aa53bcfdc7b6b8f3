#include "cli/flags.h"
#include "cli/show/show.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct format {
    const char *name;
    struct dump_form form;
} formats[] = {
    {"full", {.grouping = GROUPING_FULL}},
    {"agg", {.grouping = GROUPING_AGG}},
    {"summary", {.grouping = GROUPING_SUMMARY}},
    {"json", {.encoding = ENCODING_JSON}},
    {"parser", {.as_parser = true}},
};

static void take_format(const struct flag *flag, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(text, formats[i].name) == 0) {
            *(const struct format **)flag->field = &formats[i];
            return;
        }
    }
    command_refuse("--format takes full, agg, summary, json or parser, not '%s'", text);
}

static void take_depth(const struct flag *flag, const char *text)
{
    if (!*text || text[strspn(text, "0123456789")] != '\0')
        command_refuse("--depth takes a number, not '%s'", text);

    *(unsigned long *)flag->field = strtoul(text, NULL, 10);
}

static bool split_patterns(const char *text, struct arena *memory, struct text_list *list)
{
    char *rest = arena_copy_string(memory, text);

    list->items = arena_allocate(memory, strlen(text) * sizeof *list->items);
    if (!rest || !list->items)
        return false;

    for (char *pattern; (pattern = strtok_r(rest, ", ", &rest));)
        list->items[list->count++] = pattern;
    return true;
}

/* `format` is NULL if none was asked for. */
static int show(const char *path, const struct format *format, const struct show_options *chosen)
{
    struct dump_form form = (format ? format : formats)->form;
    struct arena memory = {0};
    int status;

    form.levels = chosen->depth < STATS_DEEPEST ? (unsigned)chosen->depth + 1 : 0;
    if (chosen->filter && !split_patterns(chosen->filter, &memory, &form.filter))
        status = command_error("no memory for the filter");
    else
        status = show_dumps(path, &form);

    if (status == SHOW_NOT_DUMPS)
        status = format ? show_log_tree(path, &form) : show_log(path, chosen);
    arena_free(&memory);
    return status;
}

int show_command(int argc, char **argv)
{
    struct show_options chosen = {.depth = ULONG_MAX};
    const struct format *format = NULL;
    const struct flag flags[] = {
        {"format", 0, "FORMAT", take_format, &format,
         "full (every node; a dump's default), agg (a group for each path of classes), summary "
         "(one for each class), json, or parser (as ucs_stats_parser prints)"},
        {"filter", 0, "GLOBS", flag_text, &chosen.filter,
         "in a tree, only counters that these patterns select, for example '*_BYTES_*,!stdio.*'. "
         "By directory, only files whose path, directory or base name matches one, for example "
         "'*.h5,/scratch/run1'"},
        {"depth", 0, "N", take_depth, &chosen.depth, "only N levels under the top"},
        {0},
    };
    const struct syntax syntax = {
        .name = "show",
        .usage = "[--format FORMAT] [--filter GLOBS] [--depth N] FILE",
        .about = "Prints the dumps in FILE (- is standard input) as trees of counters: iotree's "
                 "binary or JSON dumps, or UCX's binary ones. Of a job log it prints the files by "
                 "directory, most bytes first, or with --format a tree of counters too.",
        .flags = flags,
        .operand = "FILE",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!operands[0] || operands[1])
        command_refuse("show takes one log or file of dumps");
    return show(*operands, format, &chosen);
}
