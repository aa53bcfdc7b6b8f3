#include "joblog/jobs/epochs.h"

#include "stats/period.h"
#include "stats/schema/lustre.h"
#include "stats/schema/process.h"

#include <stdlib.h>

static uint32_t number_of_entry(const struct stats_entry *entry)
{
    return stats_entry_is(entry, &epoch_class)
               ? (uint32_t)stats_entry_value(entry, &epoch_class, EPOCH_NUMBER)
               : 0;
}

static uint32_t number_of_counts(const struct stats_entry *counts)
{
    return (uint32_t)strtoul(counts->name, NULL, 10);
}

uint32_t job_epoch_count(const struct process_trees *trees)
{
    uint32_t count = 0;

    if (!trees->whole.root)
        return 0;

    STATS_EACH_CHILD (child, trees->whole.root)
        count = MAX(count, number_of_entry(child));
    JOB_EACH_EPOCH (counts, trees)
        count = MAX(count, number_of_counts(counts));
    return count;
}

uint64_t job_epoch_value(const struct stats_entry *process, uint32_t counter)
{
    return process
               ? stats_entry_value(stats_entry_child(process, &epoch_class), &epoch_class, counter)
               : 0;
}

/* A mount's type and block size and a file's layout belong to no epoch. */
static void add_mount_facts(struct process_trees *trees, struct stats_entry *mount)
{
    struct stats_tree *whole = &trees->whole;
    const struct stats_entry *source = stats_tree_find(whole, whole->root, mount->cls, mount->name);
    const struct stats_entry *type = source ? stats_entry_child(source, &filesystem_class) : NULL;

    STATS_EACH_CHILD (file, mount) {
        const struct stats_entry *known =
            source ? stats_tree_find(whole, source, file->cls, file->name) : NULL;

        if (known && stats_entry_child(known, &lustre_comp_class))
            STATS_EACH_CHILD (component, known)
                stats_tree_copy(&trees->epochs, file, component);
    }

    stats_entry_set(mount, &mount_class, MOUNT_BLOCK_SIZE,
                    stats_entry_value(source, &mount_class, MOUNT_BLOCK_SIZE));
    if (type)
        stats_tree_copy(&trees->epochs, mount, type);
}

static void complete(struct process_trees *trees, struct stats_entry *process,
                     const struct buffer *common)
{
    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &mount_class))
            add_mount_facts(trees, child);
    BUFFER_EACH (const struct stats_entry *, entry, common)
        stats_tree_copy(&trees->epochs, process, *entry);

    if (!stats_entry_child(process, &epoch_class))
        stats_tree_add_row(&trees->epochs, process, &epoch_class, "",
                           (uint64_t[EPOCH_COUNTERS_COUNT]){number_of_counts(process)});
    process->name = trees->whole.root->name;
}

bool job_epochs_complete(struct process_trees *trees)
{
    struct stats_tree *epochs = &trees->epochs;
    struct buffer common = {0};

    if (!trees->whole.root)
        return true;

    STATS_EACH_CHILD (child, trees->whole.root) {
        if (number_of_entry(child))
            stats_tree_copy(epochs, stats_epoch_root(epochs, number_of_entry(child)), child);
        if (stats_entry_is(child, &process_class) || stats_entry_is(child, &rank_class))
            buffer_add(&common, &child, sizeof(struct stats_entry *));
    }
    JOB_EACH_EPOCH (process, trees)
        complete(trees, process, &common);

    bool fits = !common.failed && !epochs->failed && !trees->whole.failed;

    buffer_free(&common);
    return fits;
}
