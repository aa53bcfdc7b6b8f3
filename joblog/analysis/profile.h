/* What one log says its job did: totals by layer and directory, its processes, and what the
 * totals leave out. A profile has one user at a time. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PROFILE_H
#define IOTREE_JOBLOG_ANALYSIS_PROFILE_H

#include "joblog/analysis/blind_spots.h"
#include "joblog/analysis/calls.h"
#include "joblog/analysis/directories.h"
#include "joblog/analysis/processes.h"
#include "joblog/analysis/usage.h"
#include "joblog/darshan/reader.h"

/* The process that spent most time in I/O calls, those under system prefixes included. */
struct busiest_process {
    uint64_t ns;
    int64_t rank;             /* -1 if it has no records of its own */
    struct process_note note; /* pid 0 if the log has no trailer */
};

struct profile {
    uint64_t layers[MODULE_IDS][TRAFFIC_COUNTERS_COUNT]; /* by module id */
    struct stats_tree files;                             /* rolled up; see directories.h */
    struct stats_tree system; /* a root with the total, and a child for each prefix */
    struct call_profile calls;
    struct usage usage; /* a filter leaves only files out of it */

    struct process_tally processes; /* none if the log has no trailer */
    struct busiest_process busiest;

    uint64_t missed_calls;
    uint64_t untraced_calls;
    uint64_t folded_calls;
    uint64_t mapped_files;
    struct blind_tally blind_spots[BLIND_SPOT_COUNTERS_COUNT];
    const char *unprobed; /* NULL if the command was probed */
};

/* Reads an open log to its end; `filter` may be NULL. A failure is left in the reader. The caller
 * frees the profile whatever the result. */
bool profile_read(struct profile *profile, struct log_reader *log,
                  const struct path_filter *filter);
void profile_free(struct profile *profile);

/* The busiest process's time in I/O calls over the run's. Threads can take it past 1. */
double profile_io_share(const struct profile *profile, const struct job_info *job);

#endif
