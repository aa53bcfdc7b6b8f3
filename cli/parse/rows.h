/* The body of `iotree parse`: a row for each counter of each record, or with --csv for each record.
 */
#ifndef IOTREE_CLI_PARSE_ROWS_H
#define IOTREE_CLI_PARSE_ROWS_H

#include "cli/parse/parts.h"

/* The text that the rows of one record, or of one module, have in common. */
struct rows {
    struct parsing *parsing;
    struct buffer before; /* module, rank and id */
    struct buffer after;  /* name, mount point and type */
    size_t name_lengths[LAYER_MOST_COUNTERS];
};

/* The first prints what the module's counters mean; the last frees the rows. */
void rows_start(struct rows *rows, struct parsing *parsing, const struct module *module);
void rows_print(struct rows *rows, const struct record *record);
void rows_end(struct rows *rows);

#endif
