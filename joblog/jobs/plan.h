/* Puts all of a job's logs in place and removes its folders, or does nothing, even if it is killed.
 *
 * Logs are first written under hidden names, and each step is noted in the job's folder. Renaming
 * those notes commits the plan. Whoever finds the notes later undoes the plan or completes it. */
#ifndef IOTREE_JOBLOG_JOBS_PLAN_H
#define IOTREE_JOBLOG_JOBS_PLAN_H

#include "joblog/write/job.h"

/* The notes have this name, and once committed a longer one. */
#define PLAN_NAME "plan"

struct plan {
    const char *path; /* of the job's folder */
    int folder;       /* its descriptor, which the caller has locked */
    struct buffer steps;
    unsigned logs;
    bool is_unwritten; /* there was no room for the notes */
};

/* Deals with what a killed predecessor left. True if that finished the job: the folder is gone. */
bool plan_resume(struct plan *plan);

/* Whether a folder holds a plan that is committed. */
bool plan_is_committed(int folder);

/* Gives 0 or an error number. */
int plan_add_log(struct plan *plan, struct job_writer *writer, const struct job_facts *facts,
                 const char *path);

enum removal { REMOVE_FILE = 'f', REMOVE_EMPTY_FOLDER = 'e', REMOVE_JOB_FOLDER = 'j' };

void plan_add_removal(struct plan *plan, enum removal kind, const char *path);

/* Carries it out if `error` is 0, and else undoes it. Gives 0 or an error number. */
int plan_end(struct plan *plan, int error);

#endif
