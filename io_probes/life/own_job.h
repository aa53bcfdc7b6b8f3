/* A job without `iotree run`: its first process makes the folder, and has the log written. */
#ifndef IOTREE_IO_PROBES_LIFE_OWN_JOB_H
#define IOTREE_IO_PROBES_LIFE_OWN_JOB_H

#include <stdint.h>

/* For a rank whose job is about to be killed: returns once one log holds the counts of all this
 * node's ranks with that key, or at once if the job's owner is outside the launcher or the key
 * is 0. */
void own_job_save_node(uint64_t key);

/* For a process that is ending. The job's owner may have become a program that is skipped, and must
 * still have the log written. */
void own_job_end_if_skipped(void);

#endif
