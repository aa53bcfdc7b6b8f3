/* Writes one log from every rank's pieces. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_JOINT_LOG_H
#define IOTREE_IO_PROBES_MPI_REDUCE_JOINT_LOG_H

#include "io_probes/mpi/reduce/team.h"

/* Collective; only rank 0's facts count. `writer` is NULL on a rank that has failed. If it gives
 * true, the log is on disk and every rank has its path; if not, nothing is left of it. */
bool joint_log_write(struct team *team, struct job_writer *writer, const struct job_facts *facts,
                     struct buffer *path);

#endif
