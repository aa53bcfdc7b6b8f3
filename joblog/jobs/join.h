/* Joins logs into one job. */
#ifndef IOTREE_JOBLOG_JOBS_JOIN_H
#define IOTREE_JOBLOG_JOBS_JOIN_H

#include "joblog/darshan/reader.h"
#include "joblog/jobs/roster.h"
#include "joblog/jobs/teams.h"

#include <limits.h>

/* All zeros is a job without logs. */
struct joined_job {
    struct roster roster;
    struct job_facts facts; /* those of the first log, over the time of all */
    struct buffer losses;   /* strings, each naming a log and what of it was not carried over */
    size_t overlapping;     /* logs that were added to a rank which was busy at the time */
    char problem[PATH_MAX + LOG_PROBLEM_ROOM];
};

/* `paths` are strings (base/listing.h). A file that is listed twice counts once. If it gives false,
 * `problem` says why. The caller frees the job in either case. */
bool join_logs(struct joined_job *job, const struct buffer *paths, enum join_ranks ranks);

/* Writes it to a file of exactly this name, once. Gives 0 or an error number. */
int join_save(struct joined_job *job, const char *path);

void join_free(struct joined_job *job);

#endif
