/* What an MPI rank needs of its job's folder when it writes the log. */
#ifndef IOTREE_JOBLOG_JOBS_FAMILY_H
#define IOTREE_JOBLOG_JOBS_FAMILY_H

#include "config/settings.h"
#include "joblog/write/job.h"

#include <sys/types.h>

/* A process with all that counts as its own. `epochs` is as in stats/period.h. */
struct process_trees {
    struct stats_tree whole;
    struct stats_tree epochs;
};

/* Adds to the trees of the calling process's present program those that it ran before, and its
 * descendants that have ended. `taken` gets their spools' names. `folder` may be "". */
ucs_status_t job_family_gather(const char *folder, struct process_trees *trees,
                               struct buffer *taken);

/* Once the log is on disk: removes those spools, and notes where the rest of the folder belongs. */
void job_family_logged(const char *folder, const struct buffer *taken, const char *log_path);

/* Asks the name service for the user, if the labels have only a number. */
void job_facts_name_user(struct job_facts *facts);

/* Fills in what the environment and the settings tell: labels, uid, job id and the log's naming. */
void job_facts_from_environment(struct job_facts *facts, const struct settings *settings);

#endif
