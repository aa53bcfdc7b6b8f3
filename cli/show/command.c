#include "cli/command.h"
#include "cli/show/dump.h"
#include "cli/show/log.h"
#include "cli/show/log_tree.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char help[] =
    "Usage: iotree show [--format FORMAT] [--filter GLOBS] [--depth N] FILE\n"
    "Prints the dumps in FILE (- is standard input) as trees of counters: iotree's binary or JSON\n"
    "dumps, or UCX's binary ones. Of a job log it prints the files by directory, most bytes\n"
    "first, or with --format a tree of counters too.\n\n"
    "  --format FORMAT  full (every node; a dump's default), agg (a group for each path of\n"
    "                   classes), summary (one for each class), json, or parser (as\n"
    "                   ucs_stats_parser prints)\n"
    "  --filter GLOBS   in a tree, only counters that these patterns select, for example\n"
    "                   '*_BYTES_*,!stdio.*'. By directory, only files whose path, directory or\n"
    "                   base name matches one, for example '*.h5,/scratch/run1'\n"
    "  --depth N        only N levels under the top\n";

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

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

static bool read_depth(const char *text, unsigned long *depth)
{
    *depth = strtoul(text, NULL, 10);
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static bool split_patterns(const char *text, struct arena *memory, struct text_list *list)
{
    char *rest = arena_copy_text(memory, text, strlen(text));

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
    static const struct option options[] = {
        {"depth", required_argument, NULL, 'd'},
        {"filter", required_argument, NULL, 'f'},
        {"format", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct show_options chosen = {.depth = ULONG_MAX};
    const struct format *format = NULL;

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            if (!read_depth(optarg, &chosen.depth))
                return command_usage_error(argv[0], "--depth takes a number, not '%s'", optarg);
            break;
        case 'f':
            chosen.filter = optarg;
            break;
        case 'o':
            format = format_named(optarg);
            if (!format)
                return command_usage_error(
                    argv[0], "--format takes full, agg, summary, json or parser, not '%s'", optarg);
            break;
        default:
            return command_help_or_bad_option(argv, option, help);
        }
    }

    if (argc - optind != 1)
        return command_usage_error(argv[0], "show takes one log or file of dumps");
    return show(argv[optind], format, &chosen);
}
