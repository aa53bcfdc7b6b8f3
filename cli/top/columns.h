/* The columns of `top`: how rows sort by them, and how rows become lines of text. */
#ifndef IOTREE_CLI_TOP_COLUMNS_H
#define IOTREE_CLI_TOP_COLUMNS_H

#include "cli/top/cells.h"

enum column {
    COLUMN_ID,
    COLUMN_PLACE, /* a job's processes, a process's host, a group's jobs */
    COLUMN_STATE,
    COLUMN_PHASE, /* that a job or a process is in */
    COLUMN_TIMES, /* a phase's count */
    COLUMN_TIME,
    COLUMN_READ_RATE,
    COLUMN_WRITE_RATE,
    COLUMN_CALL_RATE,
    COLUMN_METADATA_RATE,
    COLUMN_STALL,
    COLUMN_READ,
    COLUMN_WRITTEN,
    COLUMN_USER,
    COLUMN_HISTORY, /* sorts by bytes a second, in both directions */
    COLUMN_NAME,
    COLUMNS
};

/* Amounts come largest first, and the others smallest first. */
struct order {
    enum column column;
    bool is_reversed;
};

/* The column that a key or a word of --sort stands for; COLUMNS if none. */
enum column order_of_key(int key);
enum column order_of_word(const char *word);
const char *order_word(enum column column);

void order_children(struct row *parent, struct order order);

/* The columns that fit. The last is the name, which takes the room that is left. */
struct layout {
    const struct row *parent;
    int widths[COLUMNS]; /* 0 for one that is left out */
};

/* For the children of `parent`, in lines of `width` cells. The sorted column goes last of all. */
struct layout layout_fit(const struct row *parent, int width, enum column sorted);

/* Neither adds a newline. Titles tell where that of the sorted column starts. */
int layout_add_titles(struct buffer *out, const struct layout *layout, enum column sorted);
void layout_add_row(struct buffer *out, const struct layout *layout, const struct row *row);

/* For the children of `parent`; NULL if they lack the column. */
const char *column_title(enum column column, const struct row *parent);

/* Appends who makes most metadata calls, and where. False if nobody makes any. */
bool hotspot_add_words(struct buffer *out, const struct model *model);

/* The text of one cell, but for the history and the name. It may hold users' text, and lasts until
 * the next call for that column. */
const char *column_cell(const struct row *row, enum column column);

#endif
