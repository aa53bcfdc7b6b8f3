#include "stats/period.h"

#include "base/digits.h"

struct stats_entry *stats_epoch_root(struct stats_tree *epochs, uint32_t period)
{
    char name[sizeof "4294967295"];

    *put_decimal(name, period) = '\0';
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

    return parent ? stats_tree_twin(tree, parent, entry) : NULL;
}
