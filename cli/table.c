#include "cli/table.h"

#include "base/escape.h"
#include "base/human.h"

#include <libsmartcols.h>
#include <locale.h>
#include <stdlib.h>

enum { NARROWEST_PATH = 16 };

static bool has_failed;

struct libscols_table *table_create(const char *const *headings)
{
    struct libscols_table *table = scols_new_table();

    has_failed |= !table || scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER) ||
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
    for (size_t i = 0; line && i < scols_table_get_ncols(table); i++)
        has_failed |= scols_line_set_data(line, i, escaped_line(&cell, cells[i])) || cell.failed;
}

/* The cells are escaped already, and are UTF-8 whatever the user's locale. libsmartcols never ends
 * measuring a cell that the locale can't decode, so without C.UTF-8 it must escape them again. */
static bool lay_out(struct libscols_table *table, char **lines)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    bool is_done = scols_table_enable_noencoding(table, utf8 != NULL) == 0 &&
                   scols_print_table_to_string(table, lines) == 0;

    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return is_done;
}

/* The cells of the last column start under its heading. */
static void add_lines(struct buffer *out, char *lines, size_t start, size_t width)
{
    size_t room = width > start + NARROWEST_PATH ? width - start : NARROWEST_PATH;

    for (char *line; (line = strsep(&lines, "\n"));) {
        size_t before = 0;

        /* A cell before it may have characters of several bytes. */
        for (size_t characters = 0; line[before]; before++)
            if ((line[before] & 0xc0) != 0x80 && characters++ == start)
                break;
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

        has_failed = !lay_out(table, &lines);
        if (!has_failed)
            add_lines(out, lines, strcspn(lines, "\n") - strlen(heading), width);
    }

    out->failed |= has_failed;
    has_failed = false;
    free(lines);
    scols_unref_table(table);
}
