/* A process's epochs, each as a process of its own. */
#include "joblog/jobs/family.h"

#include "stats/period.h"
#include "stats/schema/lustre.h"
#include "stats/schema/process.h"

static uint32_t number_of(const struct stats_entry *entry)
{
    return stats_entry_is(entry, &epoch_class)
               ? (uint32_t)stats_entry_value(entry, &epoch_class, EPOCH_NUMBER)
               : 0;
}

uint32_t job_epoch_count(const struct process_trees *trees)
{
    uint32_t count = 0;

    if (!trees->whole.root)
        return 0;

    STATS_EACH_CHILD (child, trees->whole.root)
        if (number_of(child) > count)
            count = number_of(child);
    return count;
}

static struct stats_entry *copy_entry(struct stats_tree *tree, struct stats_entry *parent,
                                      const struct stats_entry *entry)
{
    const struct stats_class *cls = stats_tree_adopt(tree, entry->cls);
    struct stats_entry *copy =
        cls ? stats_tree_add(tree, parent, cls, entry->name, strlen(entry->name)) : NULL;

    if (copy)
        memcpy(copy->values, entry->values, cls->count * sizeof *copy->values);
    return copy;
}

static bool add_mount_facts(struct stats_tree *tree, struct stats_entry *process,
                            const struct stats_entry *mount)
{
    const struct stats_entry *type = stats_entry_child(mount, &filesystem_class);

    STATS_EACH_CHILD (twin, process) {
        if (!stats_entry_is(twin, &mount_class) || strcmp(twin->name, mount->name) != 0)
            continue;

        stats_entry_set(twin, &mount_class, MOUNT_BLOCK_SIZE,
                        stats_entry_value(mount, &mount_class, MOUNT_BLOCK_SIZE));
        return !type || stats_entry_child(twin, &filesystem_class) || copy_entry(tree, twin, type);
    }
    return true;
}

/* A layout belongs to no period. A file that the epoch didn't touch gets a row of zeros. */
static bool add_layouts(struct stats_tree *tree, struct stats_entry *process,
                        const struct stats_entry *mount)
{
    STATS_EACH_CHILD (file, mount) {
        if (!stats_entry_child(file, &lustre_comp_class))
            continue;

        struct stats_entry *twin = stats_entry_twin(tree, process, file);

        STATS_EACH_CHILD (component, file)
            if (!twin || !copy_entry(tree, twin, component))
                return false;
    }
    return true;
}

static bool add_frame(struct stats_tree *tree, struct stats_entry *process,
                      const struct stats_entry *whole, uint32_t number)
{
    STATS_EACH_CHILD (child, whole) {
        bool belongs = number_of(child) == number || stats_entry_is(child, &process_class) ||
                       stats_entry_is(child, &rank_class);

        if (belongs && !copy_entry(tree, process, child))
            return false;
        if (stats_entry_is(child, &mount_class) &&
            !(add_layouts(tree, process, child) && add_mount_facts(tree, process, child)))
            return false;
    }
    return true;
}

/* What it makes is kept beside the epoch's counts, under an entry of the same name. */
struct stats_entry *job_epoch(struct process_trees *trees, uint32_t number)
{
    struct stats_tree *tree = &trees->epochs;

    if (number == 0 || number > job_epoch_count(trees))
        return NULL;

    const struct stats_entry *whole = trees->whole.root;
    const struct stats_entry *counts = stats_epoch_root(tree, number);
    struct stats_entry *shelf =
        counts ? stats_tree_find_or_add(tree, tree->root, &epoch_class, counts->name) : NULL;

    if (!shelf || shelf->first_child)
        return shelf ? shelf->first_child : NULL;

    struct stats_entry *process = copy_entry(tree, shelf, whole);

    if (process && stats_tree_merge(tree, process, counts) == UCS_OK &&
        add_frame(tree, process, whole, number))
        return process;

    shelf->first_child = shelf->last_child = NULL;
    return NULL;
}
