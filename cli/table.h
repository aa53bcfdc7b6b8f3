/* Tables for a terminal, laid out by libsmartcols. Columns are as wide as their cells, and users'
 * text is escaped. A table has one user at a time, and a lack of memory shows when it is printed.
 */
#ifndef IOTREE_CLI_TABLE_H
#define IOTREE_CLI_TABLE_H

#include "base/buffer.h"

struct libscols_table;

/* Takes the headings. One that starts with '>' is that of a column of numbers, set to the right. */
#define TABLE_CREATE(...) table_create((const char *const[]){__VA_ARGS__, NULL})
struct libscols_table *table_create(const char *const *headings);

/* Takes a cell for each column, and copies them. */
#define TABLE_ADD(table, ...) table_add(table, (const char *const[]){__VA_ARGS__})
void table_add(struct libscols_table *table, const char *const *cells);

/* Appends the table, unless it has no lines, and frees it. The last column holds paths, which lose
 * their start if a line would be wider than `width`; SIZE_MAX leaves them whole. */
void table_print(struct buffer *out, struct libscols_table *table, size_t width);

#endif
