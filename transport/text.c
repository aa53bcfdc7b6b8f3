#include "transport/text.h"

#include "bytes/escape.h"
#include "os/clock.h"

static void add_value(struct buffer *out, unsigned unit, uint64_t value)
{
    if (unit == STATS_DURATION || unit == STATS_TIME) {
        buffer_add_unsigned(out, value / NS_PER_SECOND);
        buffer_add_char(out, '.');
        buffer_add_padded(out, value % NS_PER_SECOND, 9);
    } else if (unit == STATS_NUMBER) {
        buffer_add_signed(out, (int64_t)value);
    } else {
        buffer_add_unsigned(out, value);
    }
}

static void indent(struct buffer *out, unsigned depth)
{
    while (depth-- > 0)
        buffer_add_text(out, "  ");
}

static void add_entry(struct buffer *out, const struct stats_entry *entry, unsigned depth)
{
    const struct stats_class *cls = entry->cls;

    indent(out, depth);
    escape_line(out, cls->name);
    if (cls->flags & STATS_NAMED_BY_TEXT)
        buffer_add_char(out, ' ');
    escape_line(out, entry->name);
    buffer_add_text(out, ":\n");

    for (uint32_t i = 0; i < cls->count; i++) {
        indent(out, depth + 1);
        escape_line(out, cls->counters[i].name);
        buffer_add_text(out, ": ");
        add_value(out, cls->counters[i].unit, entry->values[i]);
        buffer_add_char(out, '\n');
    }
    STATS_EACH_CHILD (child, entry)
        add_entry(out, child, depth + 1);
}

void text_encode(const struct stats_tree *tree, struct buffer *out)
{
    add_entry(out, tree->root, 0);
    buffer_add_char(out, '\n');
}
