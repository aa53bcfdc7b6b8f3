/* The tree of files, as columns with parents first. */
#include "cli/report/report.h"

#include <stdlib.h>

/* Beside its traffic, a directory's row has the calls that no file has. It also tells how many of
 * all its calls were listings, and how many failed. */
enum { DIRECTORY_CALLS = TRAFFIC_COUNTERS_COUNT, LISTINGS, FAILED_CALLS, ROW_VALUES };

static const char *const directory_keys[] = {"directory_calls", "listings", "failed_calls"};

struct cutting {
    uint64_t least_ns; /* of an entry that is kept */
    size_t ties;       /* how many more with just that time are kept */
    uint64_t merged_files;
    bool has_failed;

    struct id_table directories; /* their values from DIRECTORY_CALLS on, by entry */
    struct arena memory;
    struct id_table *rows;
    size_t row_count;
    struct columns columns;
};

static int longest_first(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;

    return COMPARE(y, x);
}

/* A directory's time is at least that of each entry, so those that are kept still form a tree. */
static bool choose_entries(struct cutting *work, const struct stats_tree *files, size_t most)
{
    size_t count = 0;

    work->ties = most;
    if (files->entries <= most)
        return true;

    uint64_t *times = calloc(files->entries, sizeof *times);
    if (!times)
        return false;

    STATS_EACH_BELOW (entry, files->root)
        times[count++] = entry->values[TRAFFIC_IO_TIME];
    qsort(times, count, sizeof *times, longest_first);

    work->least_ns = times[most];
    for (size_t i = 0; times[i] > work->least_ns; i++)
        work->ties--;
    free(times);
    return true;
}

static bool keeps(struct cutting *work, const struct stats_entry *entry)
{
    uint64_t ns = entry->values[TRAFFIC_IO_TIME];

    if (ns != work->least_ns || work->ties == 0)
        return ns > work->least_ns;

    work->ties--;
    return true;
}

static void count_in(struct cutting *work, const struct folder *folder, unsigned value,
                     uint64_t calls)
{
    if (!folder || !folder->entry || folder->is_system || calls == 0)
        return;

    uint64_t *values = id_table_item(&work->directories, (uintptr_t)folder->entry, &work->memory,
                                     ROW_VALUES * sizeof *values);

    if (values)
        values[value] += calls;
    else
        work->has_failed = true;
}

static void count_directories(struct cutting *work, const struct analysis *analysis)
{
    BUFFER_EACH (struct folder *, each, &analysis->usage.folders) {
        const struct directory_calls *calls = (*each)->calls;

        count_in(work, *each, DIRECTORY_CALLS, folder_own_calls(*each));
        count_in(work, *each, LISTINGS, calls ? calls->kinds[CALL_LISTING].calls : 0);
    }

    BUFFER_EACH (const struct failed_calls, failure, &analysis->calls.failures)
        if (!failure->is_system)
            count_in(work, usage_find_folder(&analysis->usage, failure->directory), FAILED_CALLS,
                     failure->cost.calls);
}

static void add_directory(uint64_t *row, const struct cutting *work,
                          const struct stats_entry *entry)
{
    const uint64_t *values = id_table_get(&work->directories, (uintptr_t)entry).pointer;

    for (size_t i = DIRECTORY_CALLS; values && i < ROW_VALUES; i++)
        row[i] += values[i];
}

static void add_row(struct cutting *work, const char *name, unsigned depth, const uint64_t *row)
{
    struct columns *columns = &work->columns;
    bool is_first = work->row_count++ == 0;

    cell_add_text(columns_first(columns, "names"), name);
    buffer_add_unsigned(columns_next(columns, "depths"), depth);

    for (uint32_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++) {
        struct buffer *cell = columns_next(columns, is_first ? document_traffic_key(i) : "");

        if (traffic_class.counters[i].unit == STATS_DURATION)
            cell_add_rounded(cell, row[i], -9);
        else
            buffer_add_unsigned(cell, row[i]);
    }
    for (size_t i = DIRECTORY_CALLS; i < ROW_VALUES; i++)
        buffer_add_unsigned(columns_next(columns, directory_keys[i - DIRECTORY_CALLS]), row[i]);
}

/* A row has only the entry's own counts, and the page adds them up again. */
static void add_entry(struct cutting *work, const struct stats_entry *entry, unsigned depth)
{
    union id_value *row = id_table_place(work->rows, (uintptr_t)entry);
    uint64_t own[ROW_VALUES] = {0};
    uint64_t rest[ROW_VALUES] = {0};
    bool has_rest = false;

    work->has_failed |= !row;
    if (row)
        row->number = work->row_count;

    memcpy(own, entry->values, TRAFFIC_COUNTERS_COUNT * sizeof *own);
    STATS_EACH_CHILD (child, entry)
        for (size_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++)
            own[i] -= child->values[i];
    add_directory(own, work, entry);
    add_row(work, entry->name, depth, own);

    STATS_EACH_CHILD (child, entry) {
        if (keeps(work, child)) {
            add_entry(work, child, depth + 1);
            continue;
        }

        has_rest = true;
        stats_merge(&traffic_class, rest, child->values);
        add_directory(rest, work, child);
        STATS_EACH_BELOW (below, child)
            add_directory(rest, work, below);
    }

    work->merged_files += rest[TRAFFIC_FILES];
    if (has_rest)
        add_row(work, NULL, depth + 1, rest);
}

void report_put_tree(struct report *report, size_t most)
{
    const struct stats_tree *files = &report->analysis.files;
    json_object *tree = json_put_object(report->data, "tree");
    struct cutting work = {.rows = &report->tree_rows};

    id_table_clear(work.rows);
    work.has_failed = !choose_entries(&work, files, most);
    count_directories(&work, &report->analysis);
    add_entry(&work, files->root, 0);

    json_put_count(tree, "merged_files", work.merged_files);
    columns_put(tree, &work.columns);

    report->row_text.failed |= work.has_failed;
    id_table_free(&work.directories);
    arena_free(&work.memory);
}
