/* A long table as one JSON array for each column, since like values compress best side by side.
 * Each row gives the same keys in the same order. A lack of memory shows when it is printed. */
#ifndef IOTREE_CLI_REPORT_COLUMNS_H
#define IOTREE_CLI_REPORT_COLUMNS_H

#include "base/json.h"

enum { MOST_COLUMNS = 32 };

/* All zeros is a table without rows, which has no columns either. */
struct columns {
    size_t count;
    size_t next;
    struct {
        char key[24];
        struct buffer text;
    } items[MOST_COLUMNS];
};

/* The buffer that takes the text of a new row's first cell, and that of its next. */
struct buffer *columns_first(struct columns *columns, const char *key);
struct buffer *columns_next(struct columns *columns, const char *key);

/* Puts them into an object, and frees them. */
void columns_put(json_object *parent, struct columns *columns);

/* A number, rounded to four digits, since the rest would not compress. */
void cell_add_rounded(struct buffer *cell, uint64_t count, int exponent);

/* A text, escaped as a line is; or null. */
void cell_add_text(struct buffer *cell, const char *text);

#endif
