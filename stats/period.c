#include "stats/period.h"

struct stats_entry *stats_epoch_root(struct stats_tree *epochs, uint32_t period)
{
    char digits[sizeof "4294967295"];
    char *name = digits + sizeof digits - 1;

    *name = '\0';
    do
        *--name = (char)('0' + period % 10);
    while ((period /= 10) > 0);

    if (!epochs->root && !stats_tree_add(epochs, NULL, &stats_root_class, "", 0))
        return NULL;
    return stats_tree_find_or_add(epochs, epochs->root, &stats_root_class, name);
}

struct stats_entry *stats_entry_twin(struct stats_tree *tree, struct stats_entry *root,
                                     const struct stats_entry *entry)
{
    if (!entry->parent || !root)
        return root;

    struct stats_entry *parent = stats_entry_twin(tree, root, entry->parent);
    const struct stats_class *cls = parent ? stats_tree_adopt(tree, entry->cls) : NULL;

    return cls ? stats_tree_find_or_add(tree, parent, cls, entry->name) : NULL;
}
