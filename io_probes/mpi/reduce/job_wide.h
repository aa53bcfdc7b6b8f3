/* Reduces what belongs to the job as a whole: the program's own classes, the mounts with their
 * directories and latencies, and the counts of what is missing. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_JOB_WIDE_H
#define IOTREE_IO_PROBES_MPI_REDUCE_JOB_WIDE_H

#include "io_probes/mpi/reduce/team.h"

/* Collective. Moves those out of `process`, which may be NULL, and into the empty tree of rank 0.
 * Every rank frees its tree. */
void job_wide_reduce(struct team *team, struct stats_entry *process, struct stats_tree *tree);

#endif
