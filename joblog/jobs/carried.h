/* Records that no tree can hold, since they end with more than counters: those of DFS, DAOS and
 * MDHIM, and BG/Q's, which is of no file. They pass from log to log one by one, and are not added
 * up. A list of them is a buffer. */
#ifndef IOTREE_JOBLOG_JOBS_CARRIED_H
#define IOTREE_JOBLOG_JOBS_CARRIED_H

#include "joblog/darshan/reader.h"
#include "joblog/write/job.h"

bool carried_is_module(unsigned id);

/* Adds a log's, with their ranks raised by `first_rank`. False without memory. */
bool carried_read(struct buffer *list, struct log_reader *log, int64_t first_rank);

void carried_write(const struct buffer *list, struct job_writer *writer);

#endif
