/* The parts of `iotree show`: dump.c prints dumps and any other tree, log.c a log by directory,
 * by.c who did what in it, and log_tree.c makes a tree of a log. */
#ifndef IOTREE_CLI_SHOW_SHOW_H
#define IOTREE_CLI_SHOW_SHOW_H

#include "joblog/analysis/analysis.h"
#include "transport/encode.h"

enum { SHOW_NOT_DUMPS = -1 };

/* Prints each dump on stdout as soon as it is whole; "-" is stdin. Gives the exit status, or
 * SHOW_NOT_DUMPS, with nothing printed, for a path that is for the reader of job logs to judge. */
int show_dumps(const char *path, const struct dump_form *form);

/* Prints on stdout, and gives the exit status. */
int show_tree(const struct stats_tree *tree, const struct dump_form *form);

struct show_options {
    unsigned long depth; /* levels printed under the top */
    const char *filter;  /* globs between commas; NULL for all files */
    const struct view *view;
};

/* What --by chooses by this word, or by its plural; NULL if there is none. */
const struct view *show_view_named(const char *word);

/* Each prints on stdout, and gives the exit status. The first prints the files as a tree of
 * directories, each with its total. */
typedef int analysis_printer(const struct analysis *analysis, const struct show_options *options);

analysis_printer show_directories, show_view_as_table, show_view_as_json, show_folded_stacks;

/* As output_finish on stdout, after a line for each thing that the analysis's totals leave out. */
int show_finish_with_notes(struct buffer *text, const struct analysis *analysis);

/* Analyses a job log, prints that, and gives the exit status. */
int show_log(const char *path, const struct show_options *options, analysis_printer *print);

/* The same for its processes, files and own classes as one tree of counters, with a line on stderr
 * for each thing that the tree lacks. */
int show_log_tree(const char *path, const struct dump_form *form);

#endif
