/* The body of `iotree parse`: a row for each counter of each record. Both functions drain `text`
 * to stdout as it fills, and leave a failure in the reader. */
#ifndef IOTREE_CLI_PARSE_ROWS_H
#define IOTREE_CLI_PARSE_ROWS_H

#include "cli/parse_mounts.h"

/* What the counters of a module that can be read mean, and then its rows. */
void parse_print_rows(struct buffer *text, struct log_reader *log, const struct mount_table *mounts,
                      const struct module *module);

/* As comments, the counters of files that only the trailer holds. */
void parse_print_extras(struct buffer *text, struct log_reader *log);

#endif
