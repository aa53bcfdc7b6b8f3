/* A job without `iotree run`: its first process makes the folder, and has the log written. */
#ifndef IOTREE_IO_PROBES_LIFE_OWN_JOB_H
#define IOTREE_IO_PROBES_LIFE_OWN_JOB_H

#include <stdint.h>

/* For a rank whose job is about to be killed: returns once one log holds the counts of all this
 * node's ranks with that key, or at once if the job's owner is outside the launcher or the key
 * is 0. */
void own_job_save_node(uint64_t key);

#endif
