#include "cli/flags.h"
#include "cli/show/show.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct format {
    const char *name;
    struct dump_form form;
    analysis_printer *print; /* with --by; NULL if the two don't go together */
} formats[] = {
    {"full", .form = {.grouping = GROUPING_FULL}},
    {"agg", .form = {.grouping = GROUPING_AGG}},
    {"summary", .form = {.grouping = GROUPING_SUMMARY}},
    {"json", {.encoding = ENCODING_JSON}, show_view_as_json},
    {"parser", .form = {.as_parser = true}},
    {"folded", .print = show_folded_stacks},
};

static void take_format(const struct flag *flag, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(text, formats[i].name) == 0) {
            *(const struct format **)flag->field = &formats[i];
            return;
        }
    }
    command_refuse("--format takes full, agg, summary, json, parser or folded, not '%s'", text);
}

static void take_view(const struct flag *flag, const char *text)
{
    if (!(*(const struct view **)flag->field = show_view_named(text)))
        command_refuse("--by takes process, file, phase, dataset or site, not '%s'", text);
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
        status = format ? show_log_tree(path, &form) : show_log(path, chosen, show_directories);
    arena_free(&memory);
    return status;
}

static int show_by(const char *path, const struct format *format, const struct show_options *chosen)
{
    if (format && !format->print)
        command_refuse("--by takes only --format json or folded, not %s", format->name);
    if (format && format->print == show_folded_stacks && chosen->view &&
        chosen->view != show_view_named("site"))
        command_refuse("--format folded is for --by site");
    return show_log(path, chosen, format ? format->print : show_view_as_table);
}

int show_command(int argc, char **argv)
{
    struct show_options chosen = {.depth = ULONG_MAX};
    const struct format *format = NULL;
    const struct flag flags[] = {
        {"by", 0, "WHAT", take_view, &chosen.view,
         "of a job log, a line for each process, file, phase, dataset or site (the function and "
         "line that calls come from), most time first"},
        {"format", 0, "FORMAT", take_format, &format,
         "full (every node; a dump's default), agg (a group for each path of classes), summary "
         "(one for each class), json, parser (as ucs_stats_parser prints), or folded (a log's "
         "stacks, for flame graphs)"},
        {"filter", 0, "GLOBS", flag_text, &chosen.filter,
         "in a tree, only counters that these patterns select, for example '*_BYTES_*,!stdio.*'. "
         "By directory, only files whose path, directory or base name matches one, for example "
         "'*.h5,/scratch/run1'"},
        {"depth", 0, "N", take_depth, &chosen.depth, "only N levels under the top"},
        {0},
    };
    const struct syntax syntax = {
        .name = "show",
        .usage = "[--by WHAT] [--format FORMAT] [--filter GLOBS] [--depth N] FILE",
        .about = "Prints the dumps in FILE (- is standard input) as trees of counters: iotree's "
                 "binary or JSON dumps, or UCX's binary ones. Of a job log it prints the files by "
                 "directory, most bytes first; with --by who did what, or with --format a tree of "
                 "counters too.",
        .flags = flags,
        .operand = "FILE",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!operands[0] || operands[1])
        command_refuse("show takes one log or file of dumps");
    if (chosen.view || (format && format->print == show_folded_stacks))
        return show_by(*operands, format, &chosen);
    return show(*operands, format, &chosen);
}
