/* Finds this user's job folders that nobody else will finish, and finishes them. */
#ifndef IOTREE_JOBLOG_JOBS_RECOVERY_H
#define IOTREE_JOBLOG_JOBS_RECOVERY_H

#include "joblog/jobs/finish.h"

struct recovery {
    const char *home;    /* as job_folder_add_home gives it */
    const char *log_dir; /* NULL: each job's own */

    /* If not 0, the folders of this MPI job's ranks are taken, alive or not, and no others. */
    uint64_t key;

    /* If not NULL, only the folders of the scheduler's job with this id are taken. That job is
     * over, so processes that are still dying get a moment. */
    const char *job_id;

    /* It waits for no other recovery, and passes over jobs whose log folder can't be written. */
    bool is_in_passing;

    struct finish_result result;
    struct buffer problems; /* strings (base/listing.h) */
    size_t live_jobs;
};

void recovery_run(struct recovery *recovery);
void recovery_free(struct recovery *recovery);

#endif
