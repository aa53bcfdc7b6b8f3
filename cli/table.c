#include "cli/table.h"

#include "base/escape.h"
#include "base/human.h"

#include <libsmartcols.h>
#include <stdlib.h>

enum { NARROWEST_PATH = 16 };

static bool has_failed;

struct libscols_table *table_create(const char *const *headings)
{
    struct libscols_table *table = scols_new_table();

    /* We escape the cells ourselves, in the same way whatever the locale and the terminal. */
    has_failed |= !table || scols_table_enable_noencoding(table, true) ||
                  scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER) ||
                  scols_table_set_column_separator(table, "  ");

    for (; table && *headings; headings++) {
        bool is_right = **headings == '>';

        has_failed |=
            !scols_table_new_column(table, *headings + is_right, 0, is_right ? SCOLS_FL_RIGHT : 0);
    }
    return table;
}

void table_add(struct libscols_table *table, const char *const *cells)
{
    static struct buffer cell;
    struct libscols_line *line = scols_table_new_line(table, NULL);

    has_failed |= !line;
    for (size_t i = 0; line && i < scols_table_get_ncols(table); i++) {
        cell.size = 0;
        escape_line(&cell, cells[i]);
        has_failed |= scols_line_set_data(line, i, buffer_text(&cell)) || cell.failed;
    }
}

/* The cells of the last column start under its heading. */
static void add_lines(struct buffer *out, char *lines, size_t start, size_t width)
{
    size_t room = width > start + NARROWEST_PATH ? width - start : NARROWEST_PATH;

    for (char *line; (line = strsep(&lines, "\n"));) {
        size_t before = strnlen(line, start);

        buffer_add(out, line, before);
        human_add_path(out, line + before, room);
        buffer_add_char(out, '\n');
    }
}

void table_print(struct buffer *out, struct libscols_table *table, size_t width)
{
    char *lines = NULL;

    if (!has_failed && !scols_table_is_empty(table)) {
        struct libscols_column *last =
            scols_table_get_column(table, scols_table_get_ncols(table) - 1);
        const char *heading = scols_cell_get_data(scols_column_get_header(last));

        has_failed = scols_print_table_to_string(table, &lines) != 0;
        if (!has_failed)
            add_lines(out, lines, strcspn(lines, "\n") - strlen(heading), width);
    }

    out->failed |= has_failed;
    has_failed = false;
    free(lines);
    scols_unref_table(table);
}
