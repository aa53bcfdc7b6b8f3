/* Reduces the files that every rank used. */
#ifndef IOTREE_MPI_SHARED_FILES_H
#define IOTREE_MPI_SHARED_FILES_H

#include "mpi/team.h"

/* Collective. Of each such file one rank is left with the merged row and the others with zeros, and
 * the ranks take turns at being that one. `process` may be NULL. */
void shared_files_reduce(struct team *team, struct stats_entry *process);

#endif
