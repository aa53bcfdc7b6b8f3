/* The tree of files, as columns with parents first: like values compress best side by side. */
#include "base/escape.h"
#include "cli/report/report.h"

#include <stdlib.h>

struct columns {
    uint64_t least_ns; /* of an entry that is kept */
    size_t ties;       /* how many more with just that time are kept */
    uint64_t merged_files;

    struct buffer names;
    struct buffer depths;
    struct buffer values[TRAFFIC_COUNTERS_COUNT];
};

static int longest_first(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;

    return COMPARE(y, x);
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
        times[count++] = entry->values[TRAFFIC_IO_TIME];
    qsort(times, count, sizeof *times, longest_first);

    columns->least_ns = times[most];
    for (size_t i = 0; times[i] > columns->least_ns; i++)
        columns->ties--;
    free(times);
    return true;
}

static bool keeps(struct columns *columns, const struct stats_entry *entry)
{
    uint64_t ns = entry->values[TRAFFIC_IO_TIME];

    if (ns != columns->least_ns || columns->ties == 0)
        return ns > columns->least_ns;

    columns->ties--;
    return true;
}

static void add_row(struct columns *columns, const char *name, unsigned depth,
                    const uint64_t *traffic)
{
    static struct buffer line;

    line.size = 0;
    escape_line(&line, name ? name : "");
    if (name)
        escape_json(json_column_next(&columns->names), buffer_text(&line));
    else
        buffer_add_text(json_column_next(&columns->names), "null");
    buffer_add_unsigned(json_column_next(&columns->depths), depth);

    for (size_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++) {
        if (traffic_class.counters[i].unit == STATS_DURATION)
            column_add_rounded(&columns->values[i], traffic[i], -9);
        else
            buffer_add_unsigned(json_column_next(&columns->values[i]), traffic[i]);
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
        for (size_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++)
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

void report_put_tree(json_object *tree, const struct stats_tree *files, size_t most)
{
    struct columns columns = {0};

    columns.names.failed = !choose_entries(&columns, files, most);
    add_entry(&columns, files->root, 0);

    json_put_count(tree, "merged_files", columns.merged_files);
    json_put_column(tree, "names", &columns.names);
    json_put_column(tree, "depths", &columns.depths);
    for (uint32_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++)
        json_put_column(tree, document_traffic_key(i), &columns.values[i]);
}
