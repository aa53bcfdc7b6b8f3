/* Analyses a job log for `iotree show`, and prints its files by directory. */
#include "cli/show/show.h"

#include "base/escape.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/summary/text.h"
#include "config/glob.h"
#include "joblog/analysis/document.h"

#include <argz.h>
#include <stdlib.h>

/* A path follows these. A million lines are printed as they come, so the widths are fixed. */
#define COLUMNS "%6s %9s %9s %8s %9s  "

/* In the form of glibc's argz. */
struct glob_list {
    char *globs;
    size_t size;
};

struct listing {
    struct buffer text;
    struct buffer name;
    unsigned long depth;
    struct id_table directory_calls; /* by entry: those in and under it that no file has */
};

static bool any_glob_matches(const char *path, const void *context)
{
    const struct glob_list *list = context;
    const char *slash = strrchr(path, '/');

    for (const char *glob = NULL; (glob = argz_next(list->globs, list->size, glob));)
        if (glob_covers_path(glob, path) || (slash && glob_matches(glob, slash + 1)))
            return true;
    return false;
}

static int largest_first(const void *first, const void *second)
{
    const struct stats_entry *a = *(const struct stats_entry *const *)first;
    const struct stats_entry *b = *(const struct stats_entry *const *)second;

    if (traffic_bytes(a->values) != traffic_bytes(b->values))
        return COMPARE(traffic_bytes(b->values), traffic_bytes(a->values));
    return strverscmp(a->name, b->name);
}

/* A directory in which the job only listed or looked for names gets no line. */
static bool is_shown(const struct stats_entry *entry)
{
    return entry->values[TRAFFIC_FILES] > 0 || traffic_calls(entry->values) > 0;
}

static bool has_shown_children(const struct stats_entry *entry)
{
    STATS_EACH_CHILD (child, entry)
        if (is_shown(child))
            return true;
    return false;
}

/* A directory whose every file is under one subdirectory shares a line with it. */
static const struct stats_entry *end_of_chain(const struct stats_entry *entry)
{
    STATS_EACH_CHILD (child, entry)
        if (child->values[TRAFFIC_FILES] == entry->values[TRAFFIC_FILES] &&
            has_shown_children(child))
            return end_of_chain(child);
    return entry;
}

static void count_directory_calls(struct listing *listing, const struct usage *usage)
{
    BUFFER_EACH (struct folder *, folder, &usage->folders) {
        uint64_t own = (*folder)->is_system ? 0 : folder_own_calls(*folder);

        for (const struct stats_entry *at = (*folder)->entry; at && own; at = at->parent) {
            union id_value *calls = id_table_place(&listing->directory_calls, (uintptr_t)at);

            if (calls)
                calls->number += own;
            else
                listing->text.failed = true;
        }
    }
}

static void print_traffic(struct listing *listing, const struct stats_entry *entry)
{
    const uint64_t *traffic = entry->values;
    uint64_t calls =
        traffic_calls(traffic) + id_table_get(&listing->directory_calls, (uintptr_t)entry).number;

    buffer_format(&listing->text, COLUMNS,
                  traffic[TRAFFIC_FILES] ? human_count(traffic[TRAFFIC_FILES]).text : "-",
                  human_bytes(traffic[TRAFFIC_BYTES_READ]).text,
                  human_bytes(traffic[TRAFFIC_BYTES_WRITTEN]).text, human_count(calls).text,
                  human_ns(traffic[TRAFFIC_IO_TIME]).text);
}

static void print_line(struct listing *listing, const struct stats_entry *entry,
                       const struct stats_entry *above, unsigned level)
{
    struct buffer *text = &listing->text;

    listing->name.size = 0;
    directories_add_path(&listing->name, entry, above);
    if (has_shown_children(entry) && strcmp(entry->name, "/") != 0)
        buffer_add_char(&listing->name, '/');

    print_traffic(listing, entry);
    output_repeat(text, ' ', 2 * (size_t)level);
    escape_line(text, buffer_text(&listing->name));
    buffer_add_char(text, '\n');
    output_drain(text, stdout);
}

static void print_children(struct listing *listing, const struct stats_entry *parent,
                           unsigned level)
{
    struct buffer children = {0};

    STATS_EACH_CHILD (child, parent)
        if (level <= listing->depth && is_shown(child))
            buffer_add(&children, &child, sizeof(struct stats_entry *));
    BUFFER_SORT(struct stats_entry *, &children, largest_first);

    BUFFER_EACH (struct stats_entry *, child, &children) {
        const struct stats_entry *entry = end_of_chain(*child);

        print_line(listing, entry, parent, level);
        print_children(listing, entry, level + 1);
    }

    listing->text.failed |= children.failed;
    buffer_free(&children);
}

int show_finish_with_notes(struct buffer *text, const struct analysis *analysis)
{
    json_object *document = document_make(analysis);

    summary_notes(text, document);
    text->failed |= json_has_failed();
    json_object_put(document);
    return output_finish(text, stdout);
}

int show_directories(const struct analysis *analysis, const struct show_options *options)
{
    struct listing listing = {.depth = options->depth};
    struct buffer *text = &listing.text;
    const struct stats_entry *system = analysis->system.root;

    if (is_shown(analysis->files.root) || is_shown(system))
        buffer_format(text, COLUMNS "path\n", "files", "read", "written", "calls", "time");
    else
        buffer_add_text(text, options->filter ? "No file matches the filter.\n"
                                              : "No file I/O was counted.\n");

    count_directory_calls(&listing, &analysis->usage);
    print_children(&listing, analysis->files.root, 0);
    if (is_shown(system)) {
        print_traffic(&listing, system);
        buffer_add_text(text, "(system prefixes)\n");
        print_children(&listing, system, 1);
    }

    text->failed |= listing.name.failed;
    buffer_free(&listing.name);
    id_table_free(&listing.directory_calls);
    return show_finish_with_notes(text, analysis);
}

int show_log(const char *path, const struct show_options *options, analysis_printer *print)
{
    struct glob_list globs = {0};
    const struct path_filter filter = {any_glob_matches, &globs};
    struct analysis analysis;
    int status;

    if (options->filter && argz_create_sep(options->filter, ',', &globs.globs, &globs.size) != 0)
        return command_error("no memory for the filter");

    if (analysis_open(&analysis, path, options->filter ? &filter : NULL))
        status = print(&analysis, options);
    else
        status = command_error("%s: %s", path, analysis.reader.log.problem);

    analysis_close(&analysis);
    free(globs.globs);
    return status;
}
