#include "cli/show/log.h"

#include "base/escape.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile_text.h"
#include "config/glob.h"
#include "joblog/jobs/late.h"

#include <argz.h>
#include <stdlib.h>

/* In the form of glibc's argz. */
struct glob_list {
    char *globs;
    size_t size;
};

struct listing {
    struct buffer text;
    struct buffer name;
    unsigned long depth;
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
        return traffic_bytes(a->values) > traffic_bytes(b->values) ? -1 : 1;
    return strverscmp(a->name, b->name);
}

/* A directory whose every file is under one subdirectory shares a line with it. */
static const struct stats_entry *end_of_chain(const struct stats_entry *entry)
{
    while (entry->first_child && entry->first_child == entry->last_child &&
           entry->first_child->first_child &&
           entry->values[TRAFFIC_FILES] == entry->first_child->values[TRAFFIC_FILES])
        entry = entry->first_child;
    return entry;
}

static void print_line(struct listing *listing, const struct stats_entry *entry,
                       const struct stats_entry *above, unsigned level)
{
    struct buffer *text = &listing->text;

    listing->name.size = 0;
    directories_add_path(&listing->name, entry, above);
    if (entry->first_child && strcmp(entry->name, "/") != 0)
        buffer_add_char(&listing->name, '/');

    print_traffic_columns(text, entry->values);
    for (unsigned i = 0; i < level; i++)
        buffer_add_text(text, "  ");
    escape_line(text, buffer_text(&listing->name));
    buffer_add_char(text, '\n');
    output_drain(text, stdout);
}

static void print_children(struct listing *listing, const struct stats_entry *parent,
                           unsigned level)
{
    size_t count = 0;

    STATS_EACH_CHILD (child, parent)
        count++;
    if (count == 0 || level > listing->depth)
        return;

    const struct stats_entry **sorted = calloc(count, sizeof(struct stats_entry *));
    if (!sorted) {
        listing->text.failed = true;
        return;
    }

    count = 0;
    STATS_EACH_CHILD (child, parent)
        sorted[count++] = child;
    qsort(sorted, count, sizeof(struct stats_entry *), largest_first);

    for (size_t i = 0; i < count; i++) {
        const struct stats_entry *entry = end_of_chain(sorted[i]);

        print_line(listing, entry, parent, level);
        print_children(listing, entry, level + 1);
    }
    free(sorted);
}

static int print_profile(const struct profile *profile, const struct log_reader *log,
                         const struct show_options *options)
{
    struct listing listing = {.depth = options->depth};
    struct buffer *text = &listing.text;
    const struct stats_entry *system = profile->system.root;

    if (profile->files.root->first_child || system->first_child) {
        print_traffic_headings(text);
        buffer_add_text(text, "path\n");
    } else {
        buffer_add_text(text, options->filter ? "No file matches the filter.\n"
                                              : "No file I/O was counted.\n");
    }

    print_children(&listing, profile->files.root, 0);
    if (system->first_child) {
        print_traffic_columns(text, system->values);
        buffer_add_text(text, "(system prefixes)\n");
        print_children(&listing, system, 1);
    }
    print_caveats(text, profile, log);

    text->failed |= listing.name.failed;
    buffer_free(&listing.name);
    return output_finish(text, stdout);
}

int show_log(const char *path, const struct show_options *options)
{
    struct glob_list globs = {0};
    const struct path_filter filter = {any_glob_matches, &globs};
    struct profile profile = {0};
    struct log_reader log;
    int status;

    if (options->filter && argz_create_sep(options->filter, ',', &globs.globs, &globs.size) != 0)
        return command_error("no memory for the filter");

    if (log_open_with_late(&log, path) &&
        profile_read(&profile, &log, options->filter ? &filter : NULL))
        status = print_profile(&profile, &log, options);
    else
        status = command_error("%s: %s", path, log.problem);

    profile_free(&profile);
    log_close(&log);
    free(globs.globs);
    return status;
}
