/* Chooses the logs that a census of job folders makes, and writes them into a plan. finish.c takes
 * the census before, and carries the plan out afterwards. */
#ifndef IOTREE_JOBLOG_JOBS_OUTPUTS_H
#define IOTREE_JOBLOG_JOBS_OUTPUTS_H

#include "joblog/jobs/census.h"
#include "joblog/jobs/finish.h"
#include "joblog/jobs/plan.h"

struct finishing {
    struct job_folder *folders;
    size_t count;
    const char *log_dir;
    struct job_facts facts; /* as the manifests have them */

    struct census census;
    struct others others;
    struct roster epochal;

    struct plan plan;
    struct finish_result *result;
};

/* Gives 0 or an error number. */
int outputs_plan(struct finishing *work);

#endif
