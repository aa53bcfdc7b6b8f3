#include "joblog/analysis/directories.h"

#include "joblog/darshan/record.h"

#include <stdlib.h>

/* Leaves room for the root and "/". The deepest entry is named by all the rest of its path. */
enum { MOST_COMPONENTS = STATS_DEEPEST - 2 };

STATS_DEFINE(traffic_class, TRAFFIC_COUNTERS, "traffic", STATS_NAMED_BY_TEXT, "calls and bytes");

void traffic_add(uint64_t *traffic, const uint64_t *totals, double wall)
{
    uint64_t row[TRAFFIC_COUNTERS_COUNT] = {[TRAFFIC_IO_TIME] = record_ns_of(wall)};

    roles_fill_row(totals, &traffic_class, row);
    stats_merge(&traffic_class, traffic, row);
}

struct stats_entry *directories_find_or_add(struct stats_tree *tree, const char *path)
{
    struct stats_entry *entry = tree->root;
    char *copy = strdup(path);
    char *rest = copy;

    if (!copy)
        return NULL;
    if (path[0] == '/' || path[0] == '\0')
        entry = stats_tree_find_or_add(tree, entry, &traffic_class, path[0] ? "/" : "");

    for (unsigned depth = 1; entry && rest; depth++) {
        const char *name = strsep(&rest, depth < MOST_COMPONENTS ? "/" : "");

        if (*name)
            entry = stats_tree_find_or_add(tree, entry, &traffic_class, name);
    }

    free(copy);
    return entry;
}

void directories_roll_up(struct stats_entry *top)
{
    STATS_EACH_CHILD (child, top) {
        directories_roll_up(child);
        stats_merge(&traffic_class, top->values, child->values);
    }
}

static bool is_busier(const uint64_t *a, const uint64_t *b)
{
    if (a[TRAFFIC_IO_TIME] != b[TRAFFIC_IO_TIME])
        return a[TRAFFIC_IO_TIME] > b[TRAFFIC_IO_TIME];
    if (traffic_bytes(a) != traffic_bytes(b))
        return traffic_bytes(a) > traffic_bytes(b);
    if (a[TRAFFIC_BYTES_MAPPED] != b[TRAFFIC_BYTES_MAPPED])
        return a[TRAFFIC_BYTES_MAPPED] > b[TRAFFIC_BYTES_MAPPED];
    return traffic_calls(a) > traffic_calls(b);
}

static void offer(struct busiest *busiest, const struct busy_path *path)
{
    size_t place = busiest->count;

    while (place > 0 && is_busier(path->traffic, busiest->paths[place - 1].traffic))
        place--;
    if (place == BUSIEST_ROOM)
        return;

    if (busiest->count < BUSIEST_ROOM)
        busiest->count++;
    memmove(&busiest->paths[place + 1], &busiest->paths[place],
            (busiest->count - 1 - place) * sizeof *path);
    busiest->paths[place] = *path;
}

/* Every counter of traffic is a sum, so a subdirectory can be taken out again. */
static struct busy_path without_subdirectories(const struct stats_entry *entry,
                                               const struct id_table *left_out)
{
    struct busy_path path = {.entry = entry};

    memcpy(path.traffic, entry->values, sizeof path.traffic);
    STATS_EACH_CHILD (child, entry)
        if (!directories_is_file(child) || id_table_get(left_out, (uintptr_t)child).number)
            for (size_t i = 0; i < TRAFFIC_COUNTERS_COUNT; i++)
                path.traffic[i] -= child->values[i];
    return path;
}

void directories_rank(const struct stats_entry *top, const struct id_table *left_out,
                      struct busiest *files, struct busiest *directories)
{
    files->count = 0;
    directories->count = 0;

    STATS_EACH_BELOW (entry, top) {
        struct busy_path path = without_subdirectories(entry, left_out);

        if (!id_table_get(left_out, (uintptr_t)entry).number &&
            (path.traffic[TRAFFIC_FILES] > 0 || path.traffic[TRAFFIC_IO_TIME] > 0))
            offer(directories_is_file(entry) ? files : directories, &path);
    }
}

void directories_add_path(struct buffer *out, const struct stats_entry *entry,
                          const struct stats_entry *above)
{
    const struct stats_entry *parent = entry->parent;

    if (parent != above && parent->parent) {
        directories_add_path(out, parent, above);
        if (strcmp(parent->name, "/") != 0)
            buffer_add_char(out, '/');
    }
    buffer_add_text(out, entry->name);
}
