/* The tree of files, as columns with parents first: like values compress best side by side. */
#include "base/escape.h"
#include "cli/report/report.h"

#include <stdlib.h>

static const char *const column_keys[] = {
    [TRAFFIC_FILES] = "files",
    [TRAFFIC_OPENS] = "opens",
    [TRAFFIC_READS] = "reads",
    [TRAFFIC_WRITES] = "writes",
    [TRAFFIC_OTHER_CALLS] = "others",
    [TRAFFIC_BYTES_READ] = "read",
    [TRAFFIC_BYTES_WRITTEN] = "written",
    [TRAFFIC_READ_TIME] = "read_seconds",
    [TRAFFIC_WRITE_TIME] = "write_seconds",
    [TRAFFIC_META_TIME] = "meta_seconds",
};

enum { COLUMNS = COUNT_OF(column_keys) };

struct columns {
    uint64_t least_ns; /* of an entry that is kept */
    size_t ties;       /* how many more with just that time are kept */
    uint64_t merged_files;

    struct buffer names;
    struct buffer depths;
    struct buffer values[COLUMNS];
};

bool report_complete_tree(struct profile *profile)
{
    struct buffer path = {0};
    bool has_memory = true;

    for (size_t i = 0; has_memory && i < profile->calls.directory_count; i++) {
        const struct directory_calls *directory = &profile->calls.directories[i];

        if (directory->is_system)
            continue;

        /* As the names of records are. */
        path.size = 0;
        escape_line(&path, directory->path);

        struct stats_entry *entry = directories_find_or_add(&profile->files, buffer_text(&path));

        has_memory = entry && !path.failed;
        for (; entry; entry = entry->parent)
            entry->values[TRAFFIC_META_TIME] += directory->unrecorded_ns;
    }

    buffer_free(&path);
    return has_memory;
}

static int longest_first(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;

    return (x < y) - (x > y);
}

/* A directory's time is at least that of each entry, so those that are kept still form a tree. */
static bool choose_entries(struct columns *columns, const struct stats_tree *files, size_t most)
{
    size_t count = 0;

    columns->ties = most;
    if (files->entries <= most)
        return true;

    uint64_t *times = calloc(files->entries, sizeof *times);
    if (!times)
        return false;

    STATS_EACH_BELOW (entry, files->root)
        times[count++] = traffic_time(entry->values);
    qsort(times, count, sizeof *times, longest_first);

    columns->least_ns = times[most];
    for (size_t i = 0; times[i] > columns->least_ns; i++)
        columns->ties--;
    free(times);
    return true;
}

static bool keeps(struct columns *columns, const struct stats_entry *entry)
{
    uint64_t ns = traffic_time(entry->values);

    if (ns != columns->least_ns || columns->ties == 0)
        return ns > columns->least_ns;

    columns->ties--;
    return true;
}

static void add_row(struct columns *columns, const char *name, unsigned depth,
                    const uint64_t *traffic)
{
    json_add_line(&columns->names, NULL, name);
    json_add_count(&columns->depths, NULL, depth);

    for (size_t i = 0; i < COLUMNS; i++) {
        if (traffic_class.counters[i].unit == STATS_DURATION)
            json_add_rounded_ns(&columns->values[i], NULL, traffic[i]);
        else
            json_add_count(&columns->values[i], NULL, traffic[i]);
    }
}

/* A row has only the entry's own counts, and the page adds them up again. */
static void add_entry(struct columns *columns, const struct stats_entry *entry, unsigned depth)
{
    uint64_t own[TRAFFIC_COUNTERS_COUNT];
    uint64_t rest[TRAFFIC_COUNTERS_COUNT] = {0};
    bool has_rest = false;

    memcpy(own, entry->values, sizeof own);
    STATS_EACH_CHILD (child, entry)
        for (size_t i = 0; i < COLUMNS; i++)
            own[i] -= child->values[i];
    add_row(columns, entry->name, depth, own);

    STATS_EACH_CHILD (child, entry) {
        if (keeps(columns, child)) {
            add_entry(columns, child, depth + 1);
        } else {
            stats_merge(&traffic_class, rest, child->values);
            has_rest = true;
        }
    }

    columns->merged_files += rest[TRAFFIC_FILES];
    if (has_rest)
        add_row(columns, NULL, depth + 1, rest);
}

static void move_column(struct buffer *json, const char *key, struct buffer *column)
{
    json_open_group(json, key, '[');
    buffer_add(json, column->bytes, column->size);
    buffer_add_char(json, ']');
    json->failed |= column->failed;
    buffer_free(column);
}

void report_add_tree(struct buffer *json, const struct stats_tree *files, size_t most)
{
    struct columns columns = {0};

    if (!choose_entries(&columns, files, most)) {
        json->failed = true;
        return;
    }
    add_entry(&columns, files->root, 0);

    json_open_group(json, "tree", '{');
    json_add_count(json, "merged_files", columns.merged_files);
    move_column(json, "names", &columns.names);
    move_column(json, "depths", &columns.depths);
    for (size_t i = 0; i < COLUMNS; i++)
        move_column(json, column_keys[i], &columns.values[i]);
    buffer_add_char(json, '}');
}
