/* `iotree show --format` for a job log: its processes, files and own classes as one tree. */
#ifndef IOTREE_CLI_SHOW_LOG_TREE_H
#define IOTREE_CLI_SHOW_LOG_TREE_H

#include "transport/encode.h"

/* Prints on stdout, with a line on stderr for each thing that the tree lacks, and gives the exit
 * status. */
int show_log_tree(const char *path, const struct dump_form *form);

#endif
