/* Merges the spools in a job's folder into its log. */
#ifndef IOTREE_CLI_JOB_SPOOLS_H
#define IOTREE_CLI_JOB_SPOOLS_H

#include "cli/job_folder.h"
#include "cli/job_process.h"
#include "joblog/job.h"

/* Gives the writer every process, in the order they started, holding one tree at a time. `first`
 * is the one that ran `command`; both are NULL if nobody saw how it ended. A spool that can't be
 * read gets a line on stderr, and the rest go on. Gives 0 or an error number. */
int job_spools_merge(struct job_writer *writer, const struct job_folder *folder,
                     const struct process_life *first, const char *command);

#endif
