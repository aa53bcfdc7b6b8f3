/* `iotree show` for a job log: its files as a tree of directories, each with its total. */
#ifndef IOTREE_CLI_SHOW_LOG_H
#define IOTREE_CLI_SHOW_LOG_H

struct show_options {
    unsigned long depth; /* levels printed under the top */
    const char *filter;  /* globs between commas; NULL for all files */
};

/* Prints on stdout, and gives the exit status. */
int show_log(const char *path, const struct show_options *options);

#endif
