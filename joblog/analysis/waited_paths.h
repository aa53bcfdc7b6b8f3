/* The files and directories on which the observer saw threads blocked (stats/schema/waits.h). */
#ifndef IOTREE_JOBLOG_ANALYSIS_WAITED_PATHS_H
#define IOTREE_JOBLOG_ANALYSIS_WAITED_PATHS_H

#include "joblog/analysis/ledger.h"
#include "stats/schema/waits.h"

/* One name's waits, added up over processes. */
struct waited_path {
    const char *path; /* the ledger owns it */
    uint64_t values[WAITED_COUNTERS_COUNT];
};

static inline uint64_t waited_stall_ns(const struct waited_path *path)
{
    return path->values[WAITED_CALL_STALL] + path->values[WAITED_FAULT_STALL];
}

/* Lists the paths of one process, or with NULL of all. Those that stalled the job most come first.
 * The caller frees the buffer. False when memory runs out. */
bool waited_paths_list(struct buffer *paths, const struct ledger *ledger,
                       const struct process_ledger *only);

/* The same for a list of pointers to the entries that hold them. */
bool waited_paths_list_under(struct buffer *paths, const struct buffer *holders);

#endif
