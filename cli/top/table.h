/* Rows as lines of text, for the screen and for --once. */
#ifndef IOTREE_CLI_TOP_TABLE_H
#define IOTREE_CLI_TOP_TABLE_H

#include "base/buffer.h"
#include "cli/top/model.h"
#include "cli/top/order.h"

/* The columns that fit. The last is the name, which takes the room that is left. */
struct table {
    enum level level;
    int widths[COLUMNS]; /* 0 for one that is left out */
};

/* For the children of `parent`, in lines of `width` cells. The sorted column goes last of all. */
struct table table_fit(const struct row *parent, int width, enum column sorted);

/* Neither adds a newline. Titles tell where that of the sorted column starts. */
int table_add_titles(struct buffer *out, const struct table *table, enum column sorted);
void table_add_row(struct buffer *out, const struct table *table, const struct row *row);

const char *table_title(enum column column, enum level level);

/* The text of one cell, but for the history and the name. It may hold users' text. */
const char *table_cell(struct buffer *scratch, const struct row *row, enum column column);

#endif
