/* The job, the rank and the labels that a process reports under. Nothing here calls malloc or
 * stdio. */
#ifndef IOTREE_TRANSPORT_IDENTITY_H
#define IOTREE_TRANSPORT_IDENTITY_H

#include "config/job_labels.h"

#include <stdbool.h>

enum { LONGEST_JOB_NAME = 127 };

/* Which job a process belongs to, and its rank there. All zeros is one that isn't known.
 *
 * A job's name is the first there is of: the scheduler's id, the launcher's name for the job, the
 * key that a launcher's ranks agree on in MPI_Init, the name of the folder of spools, HOST:PID. */
struct identity {
    bool is_known;
    bool awaits_key; /* the ranks' key is to replace `job` */
    int32_t rank;    /* the launcher's; -1 without one */
    char job[LONGEST_JOB_NAME + 1];
    struct job_labels labels; /* they cost a read of /etc/passwd, so identity_learn leaves them */
};

/* `variables` is as variables_all gives them, and `id_variable` is that setting. Where they name no
 * job, `job` stays as it is, so a caller that has a spool's folder may put its name there first. */
void identity_learn(struct identity *identity, char *const *variables, const char *id_variable);

/* The same from the environment that a process started with, if that can be read. It learns the
 * labels too. */
void identity_learn_of(struct identity *identity, uint64_t pid);

/* Sets `job` to the prefix and the name, cut to fit. */
void identity_name_job(struct identity *identity, const char *prefix, const char *name);

#endif
