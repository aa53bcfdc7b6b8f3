/* `iotree show` for a job log. Both print on stdout, and give the exit status. */
#ifndef IOTREE_CLI_SHOW_LOG_H
#define IOTREE_CLI_SHOW_LOG_H

#include "cli/show/dump.h"

struct show_options {
    unsigned long depth; /* levels printed under the top */
    const char *filter;  /* globs between commas; NULL for all files */
};

/* Its files as a tree of directories, each with its total. */
int show_log(const char *path, const struct show_options *options);

/* Its processes, files and own classes as one tree of counters, with a line on stderr for each
 * thing that the tree lacks. */
int show_log_tree(const char *path, const struct dump_form *form);

#endif
