/* Reduces the files that every rank used. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_SHARED_FILES_H
#define IOTREE_IO_PROBES_MPI_REDUCE_SHARED_FILES_H

#include "io_probes/mpi/reduce/team.h"

/* Collective. Of each such file one rank is left with the merged row and the others with zeros, and
 * the ranks take turns at being that one. `process` may be NULL. */
void shared_files_reduce(struct team *team, struct stats_entry *process);

#endif
