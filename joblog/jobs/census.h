/* Sorts the processes in job folders into parallel jobs and the others. */
#ifndef IOTREE_JOBLOG_JOBS_CENSUS_H
#define IOTREE_JOBLOG_JOBS_CENSUS_H

#include "joblog/jobs/roster.h"
#include "joblog/jobs/spools.h"

struct job_folder {
    const char *path;
    int lock; /* its descriptor */
    struct manifest manifest;
    struct spool_list spools;
};

/* What the folders hold of an MPI job, or of a launcher's job without MPI. */
struct parallel_job {
    struct parallel_job *next;
    struct roster roster; /* once it has a log, only what that lacks */
    uint64_t key;
    int64_t first_pid;
    int64_t lowest_rank;
    uint64_t start_unix_ns;
    uint64_t last_seen_unix_ns;
    const char *command;  /* of the lowest rank; NULL without MPI */
    const char *log_path; /* NULL unless its ranks wrote one */
    int64_t ucx_ranks;    /* how many have counters of UCX's */
};

/* The processes of no parallel job. They pass into a writer, so that there can be any number. */
struct others {
    struct job_writer *writer;
    int64_t first_rank;
    int64_t ranks;          /* one for each that has records */
    struct roster *epochal; /* takes those that have epochs */
    bool has_own_counters;
};

/* Whether a process has a program's own counters, or UCX's. */
bool census_has_own_counters(const struct stats_tree *process);

/* All zeros is an empty one. */
struct census {
    struct parallel_job *jobs;
    size_t job_count;
    uint64_t last_seen_unix_ns;
    size_t processes;
};

/* In a launched folder there are no others: all counts as its rank. Both are false without
 * memory. The second gives the others of a folder that was taken to another writer. */
bool census_take(struct census *census, struct job_folder *folder, struct others *others);
bool census_repeat_others(struct job_folder *folder, struct others *others);

/* Adds a job of which there is only a log, unless it has it. False without memory. */
bool census_add_log(struct census *census, const char *path);

void census_free(struct census *census);

/* That of the first MPI job in a folder, or 0. */
uint64_t census_key_of(const char *folder);

#endif
