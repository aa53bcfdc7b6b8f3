/* The ranks while they write a log. Every function here is collective.
 *
 * A rank that fails notes it and goes on with the collectives, so that nobody waits for it. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_TEAM_H
#define IOTREE_IO_PROBES_MPI_REDUCE_TEAM_H

#include "io_probes/mpi/reduce/shutdown.h"

struct team {
    const struct mpi *mpi;
    const struct mpi_job *job;
    mpi_handle comm; /* our own, on which errors are returned */
    int error;       /* this rank's first error number */
};

/* These two are local. The second takes the result of an MPI call. */
void team_fail(struct team *team, int error);
void team_check(struct team *team, int result);

/* Whether no rank has failed. If one has, all have its error from now on. */
bool team_agrees(struct team *team);

/* Each value becomes the largest, or the sum, that any rank has in that place. */
void team_combine(struct team *team, mpi_handle op, int64_t *values, size_t count);

/* Gives every rank the bytes that `root` has. False, on all ranks, if any has failed. */
bool team_broadcast(struct team *team, struct buffer *bytes, int root);

#endif
