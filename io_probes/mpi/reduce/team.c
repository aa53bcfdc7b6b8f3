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

bool team_agrees_on(struct team *team, int64_t *largest, size_t count)
{
    int64_t values[count + 1];

    for (size_t i = 0; i < count; i++)
        values[i] = largest[i];
    values[count] = team->error;
    team_combine(team, team->mpi->max, values, count + 1);

    for (size_t i = 0; i < count; i++)
        largest[i] = values[i];
    team_fail(team, (int)values[count]);
    return !team->error;
}

bool team_agrees(struct team *team)
{
    return team_agrees_on(team, NULL, 0);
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

/* The size that is sent first is minus the error of a rank that has failed. */
static void send_to(struct team *team, const struct gathering *gathering, int to)
{
    const struct mpi *mpi = team->mpi;
    struct buffer bytes = {0};

    if (!team->error)
        gathering->pack(gathering->context, &bytes);
    if (bytes.failed || bytes.size > INT_MAX)
        team_fail(team, ENOMEM);

    int64_t size = team->error ? -team->error : (int64_t)bytes.size;

    team_check(team, mpi->Send(&size, 1, mpi->int64, to, 0, team->comm));
    if (size > 0)
        team_check(team, mpi->Send(bytes.bytes, (int)size, mpi->byte, to, 0, team->comm));
    buffer_free(&bytes);
}

/* Without room the message is still taken, and reported as cut. */
static void receive_from(struct team *team, const struct gathering *gathering, int from)
{
    const struct mpi *mpi = team->mpi;
    struct buffer bytes = {0};
    int64_t size = 0;

    team_check(team, mpi->Recv(&size, 1, mpi->int64, from, 0, team->comm, mpi->no_status));
    if (size <= 0) {
        team_fail(team, (int)-size);
        return;
    }

    char *room = buffer_reserve(&bytes, (size_t)size);

    team_check(team, mpi->Recv(room, room ? (int)size : 0, mpi->byte, from, 0, team->comm,
                               mpi->no_status));
    if (!team->error && !gathering->absorb(gathering->context, cursor_over(room, (size_t)size)))
        team_fail(team, ENOMEM);
    buffer_free(&bytes);
}

/* What the ranks have differs in size, which MPI_Reduce can't serve. This is its binomial tree. */
void team_gather(struct team *team, const struct gathering *gathering)
{
    int64_t rank = team->job->rank;

    for (int64_t step = 1; step < team->job->size; step *= 2) {
        if (rank & step) {
            send_to(team, gathering, (int)(rank - step));
            return;
        }
        if (rank + step < team->job->size)
            receive_from(team, gathering, (int)(rank + step));
    }
}
