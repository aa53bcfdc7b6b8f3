/* The program's own counters, merged over its processes by each counter's rule. */
#include "cli/report/report.h"

bool own_counters_merge(struct stats_tree *tree, struct stats_entry *into,
                        const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from)
        if ((child->cls->flags & STATS_FOREIGN) && !stats_tree_merge_under(tree, into, child))
            return false;
    return true;
}

static void add_node_path(struct buffer *path, const struct stats_entry *node)
{
    if (node->parent->parent) {
        add_node_path(path, node->parent);
        buffer_add_text(path, " / ");
    }
    buffer_add_text(path, node->cls->name);
    buffer_add_text(path, node->name);
}

/* The value is text, since the page's numbers would lose its last digits. */
static void list_counter(struct json_list *list, const char *node,
                         const struct stats_counter *counter, uint64_t value)
{
    struct buffer *row = json_list_row(list, value != 0);

    json_add_line(row, "node", node);
    json_add_line(row, "name", counter->name);
    json_add_line(row, "help", counter->help);
    json_add_count(row, "unit", counter->unit);

    json_open_group(row, "value", '"');
    if (counter->unit == STATS_NUMBER)
        buffer_add_signed(row, (int64_t)stats_shown(counter, value));
    else
        buffer_add_unsigned(row, stats_shown(counter, value));
    buffer_add_char(row, '"');
}

void own_counters_list(struct json_list *list, const struct stats_tree *tree)
{
    struct buffer path = {0};

    STATS_EACH_BELOW (node, tree->root) {
        path.size = 0;
        add_node_path(&path, node);
        for (uint32_t i = 0; i < node->cls->count; i++)
            list_counter(list, buffer_text(&path), &node->cls->counters[i], node->values[i]);
    }

    list->text.failed |= path.failed;
    buffer_free(&path);
}
