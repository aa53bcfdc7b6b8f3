/* `iotree show` for a file or stream of dumps, and for any other tree. */
#ifndef IOTREE_CLI_SHOW_DUMP_H
#define IOTREE_CLI_SHOW_DUMP_H

#include "transport/encode.h"

enum { SHOW_NOT_DUMPS = -1 };

/* Prints each dump on stdout as soon as it is whole; "-" is stdin. Gives the exit status, or
 * SHOW_NOT_DUMPS, with nothing printed, for a path that is for the reader of job logs to judge. */
int show_dumps(const char *path, const struct dump_form *form);

/* Prints on stdout, and gives the exit status. */
int show_tree(const struct stats_tree *tree, const struct dump_form *form);

#endif
