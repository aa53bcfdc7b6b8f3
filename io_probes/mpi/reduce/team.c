#include "io_probes/mpi/reduce/team.h"

#include <errno.h>
#include <limits.h>

void team_fail(struct team *team, int error)
{
    if (!team->error)
        team->error = error;
}

void team_check(struct team *team, int result)
{
    if (result != MPI_OK)
        team_fail(team, ECOMM);
}

void team_combine(struct team *team, mpi_handle op, int64_t *values, size_t count)
{
    const struct mpi *mpi = team->mpi;
    int64_t own[count];

    memcpy(own, values, sizeof own);
    team_check(team, mpi->Allreduce(own, values, (int)count, mpi->int64, op, team->comm));
}

bool team_agrees(struct team *team)
{
    int64_t error = team->error;

    team_combine(team, team->mpi->max, &error, 1);
    team_fail(team, (int)error);
    return !team->error;
}

bool team_broadcast(struct team *team, struct buffer *bytes, int root)
{
    const struct mpi *mpi = team->mpi;
    int64_t size = (int64_t)bytes->size;

    team_check(team, mpi->Bcast(&size, 1, mpi->int64, root, team->comm));
    if (team->job->rank != root) {
        bytes->size = 0;
        buffer_reserve(bytes, (size_t)size);
    }
    if (bytes->failed || size > INT_MAX)
        team_fail(team, ENOMEM);
    if (!team_agrees(team))
        return false;

    bytes->size = (size_t)size;
    if (size > 0)
        team_check(team, mpi->Bcast(bytes->bytes, (int)size, mpi->byte, root, team->comm));
    return true;
}
