/* Files by directory: a tree of traffic_class with an entry for each component of a path.
 * The root's children are "/" and the first components of any other names, such as "<STDOUT>".
 * A directory that the program opened is both a file and the parent of others. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DIRECTORIES_H
#define IOTREE_JOBLOG_ANALYSIS_DIRECTORIES_H

#include "joblog/analysis/traffic.h"

enum { BUSIEST_ROOM = 10 };

/* Those that took most time, in that order. Among equals, most bytes and then most calls. */
struct busiest {
    size_t count;
    struct busy_path {
        const struct stats_entry *entry;
        uint64_t traffic[TRAFFIC_COUNTERS_COUNT];
    } paths[BUSIEST_ROOM];
};

/* The entry of a path, added with its directories if need be, in a tree that has a root. NULL when
 * memory runs out. */
struct stats_entry *directories_find_or_add(struct stats_tree *tree, const char *path);

/* Makes each entry's row the total of itself and all that is under it. Call it once. */
void directories_roll_up(struct stats_entry *top);

/* Of a tree that was rolled up. A directory is ranked without its subdirectories. */
void directories_rank(const struct stats_entry *top, struct busiest *files,
                      struct busiest *directories);

/* Appends the part of an entry's path that is below `above`: all of it, for NULL or the root. */
void directories_add_path(struct buffer *out, const struct stats_entry *entry,
                          const struct stats_entry *above);

#endif
