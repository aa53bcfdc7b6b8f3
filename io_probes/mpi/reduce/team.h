/* The ranks while they write a log. shutdown.c leads them through its steps: shared_files.c and
 * job_wide.c reduce the counts, and joint_log.c writes. Every function here is collective.
 *
 * A rank that fails notes it and goes on with the collectives, so that nobody waits for it. Each
 * collective makes all ranks wait for the slowest, so there are as few as can be. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_TEAM_H
#define IOTREE_IO_PROBES_MPI_REDUCE_TEAM_H

#include "base/cursor.h"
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

/* Whether no rank has failed. If one has, all have its error from now on. In the same step, the
 * second makes each value the largest that any rank has in that place. */
bool team_agrees(struct team *team);
bool team_agrees_on(struct team *team, int64_t *largest, size_t count);

/* Each value becomes the largest, or the sum, that any rank has in that place. */
void team_combine(struct team *team, mpi_handle op, int64_t *values, size_t count);

/* Gives every rank the bytes that `root` has. False, on all ranks, if any has failed. */
bool team_broadcast(struct team *team, struct buffer *bytes, int root);

/* What a rank holds, as bytes, and how it takes in those of the ranks that follow it. */
struct gathering {
    void (*pack)(void *context, struct buffer *out);
    bool (*absorb)(void *context, struct cursor in); /* false without memory */
    void *context;
};

/* Brings all to rank 0, in the order of the ranks. That one also learns of any rank's failure. */
void team_gather(struct team *team, const struct gathering *gathering);

/* Reduces the files that every rank used. For each of them, one rank is left with the merged row
 * and the others with zeros, and the ranks take turns at being that one. `process` may be NULL. */
void shared_files_reduce(struct team *team, struct stats_entry *process);

/* Reduces what belongs to the job as a whole: the program's own classes, the mounts with their
 * directories and latencies, and the counts of what is missing. It moves those out of `process`,
 * which may be NULL, and into the empty tree of rank 0. Every rank frees its tree. */
void job_wide_reduce(struct team *team, struct stats_entry *process, struct stats_tree *tree);

/* Writes one log from every rank's pieces; only rank 0's facts count. `writer` is NULL on a rank
 * that has failed. If it gives true, the log is on disk and every rank has its path; if not,
 * nothing is left of it. */
bool joint_log_write(struct team *team, struct job_writer *writer, const struct job_facts *facts,
                     struct buffer *path);

#endif
