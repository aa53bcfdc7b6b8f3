/* How a job learns of an MPI log whose ranks all ran on other hosts: rank 0 leaves the log's path
 * in the log folder, in a hidden file that is named after the job's folder. */
#ifndef IOTREE_JOBLOG_JOBS_REMOTE_H
#define IOTREE_JOBLOG_JOBS_REMOTE_H

#include "joblog/jobs/census.h"
#include "joblog/jobs/plan.h"

void remote_announce_log(const char *log_dir, const char *outer_job, const char *log_path);

/* Adds a job without ranks for each log that is new to the census, and plans the file's removal.
 * False without memory. */
bool remote_add_logs(struct census *census, const char *log_dir, struct plan *plan);

#endif
