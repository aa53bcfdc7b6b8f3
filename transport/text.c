#include "transport/text.h"

#include "base/escape.h"
#include "transport/row_text.h"

struct text_writer {
    struct row_writer rows;
    const struct dump_form *form;
};

static bool has_counters_below(const struct stats_entry *top)
{
    STATS_EACH_BELOW (entry, top)
        if (entry->cls->count > 0)
            return true;
    return false;
}

static void add_title(struct row_writer *rows, const struct stats_entry *entry, unsigned depth,
                      bool with_name)
{
    struct buffer *out = rows->out;

    row_add_class_name(rows, entry->cls, depth);
    if (entry->members > 1) {
        buffer_add_char(out, '*');
    } else if (with_name && *entry->name) {
        if (entry->cls->flags & STATS_NAMED_BY_TEXT)
            buffer_add_char(out, ' ');
        escape_line(out, entry->name);
    }
    buffer_add_char(out, ':');
}

/* A branch that turns out to have no counter is taken back, and gives false. */
static bool add_branch(struct text_writer *writer, const struct stats_entry *entry, unsigned depth)
{
    struct buffer *out = writer->rows.out;
    size_t start = out->size;
    bool stays = entry->cls->count > 0 || writer->form->as_parser;

    add_title(&writer->rows, entry, depth, true);
    row_add_counters(&writer->rows, entry, depth + 1);
    buffer_add_char(out, '\n');

    if (depth + 1 == writer->form->levels)
        stays = stays || has_counters_below(entry);
    else
        STATS_EACH_CHILD (child, entry)
            stays |= add_branch(writer, child, depth + 1);

    if (!stays)
        out->size = start;
    return stays;
}

static void add_braces(struct row_writer *rows, const struct stats_entry *entry)
{
    buffer_add_char(rows->out, '{');
    row_add_counters(rows, entry, 0);
    buffer_add_text(rows->out, "} ");
}

static bool add_summary(struct text_writer *writer, const struct stats_entry *root)
{
    if (root->cls->count == 0 && !has_counters_below(root))
        return false;

    add_title(&writer->rows, root, 0, true);
    if (root->cls->count > 0)
        add_braces(&writer->rows, root);

    STATS_EACH_CHILD (group, root) {
        if (group->cls->count > 0 && writer->form->levels != 1) {
            add_title(&writer->rows, group, 0, false);
            add_braces(&writer->rows, group);
        }
    }
    return true;
}

void text_encode(const struct stats_tree *tree, const struct dump_form *form, struct buffer *out)
{
    bool is_summary = form->grouping == GROUPING_SUMMARY;
    struct text_writer writer = {{.style = is_summary ? ROW_SUMMARY : ROW_LINES, .out = out}, form};
    bool written =
        is_summary ? add_summary(&writer, tree->root) : add_branch(&writer, tree->root, 0);

    if (written && !form->as_parser)
        buffer_add_char(out, '\n');
    row_writer_free(&writer.rows);
}
