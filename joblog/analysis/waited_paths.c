#include "joblog/analysis/waited_paths.h"

#include <stdlib.h>

static int most_waited_first(const void *a, const void *b)
{
    const struct waited_path *x = a;
    const struct waited_path *y = b;

    if (waited_stall_ns(x) != waited_stall_ns(y))
        return COMPARE(waited_stall_ns(y), waited_stall_ns(x));
    return COMPARE(y->values[WAITED_CALL_TIME] + y->values[WAITED_FAULT_TIME],
                   x->values[WAITED_CALL_TIME] + x->values[WAITED_FAULT_TIME]);
}

static void add_path(struct buffer *paths, struct id_table *by_name,
                     const struct stats_entry *entry)
{
    if (!stats_entry_value(entry, &waited_class, WAITED_CALL_TIME) &&
        !stats_entry_value(entry, &waited_class, WAITED_FAULT_TIME))
        return;

    struct waited_path *path =
        id_table_element(by_name, hash_text(0, entry->name), paths, sizeof *path);

    if (!path)
        return;

    path->path = entry->name;
    for (uint32_t i = 0; i < waited_class.count; i++)
        path->values[i] += stats_entry_value(entry, &waited_class, i);
}

bool waited_paths_list_under(struct buffer *paths, const struct buffer *holders)
{
    struct id_table by_name = {0};

    BUFFER_EACH (const struct stats_entry *, holder, holders)
        STATS_EACH_CHILD (child, *holder)
            if (stats_entry_is(child, &waited_class))
                add_path(paths, &by_name, child);

    id_table_free(&by_name);
    BUFFER_SORT(struct waited_path, paths, most_waited_first);
    return !paths->failed && !holders->failed;
}

bool waited_paths_list(struct buffer *paths, const struct ledger *ledger,
                       const struct process_ledger *only)
{
    struct buffer holders = {0};

    EACH_LEDGER (each, ledger)
        if ((*each)->watched && (!only || *each == only))
            buffer_add(&holders, &(*each)->watched, sizeof(struct stats_entry *));

    bool fits = waited_paths_list_under(paths, &holders);

    buffer_free(&holders);
    return fits;
}
