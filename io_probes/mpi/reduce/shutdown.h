/* The one entry point of the module that writes an MPI job's log. It is loaded only by ranks, so
 * that no other process pays for it and its libraries. */
#ifndef IOTREE_IO_PROBES_MPI_REDUCE_SHUTDOWN_H
#define IOTREE_IO_PROBES_MPI_REDUCE_SHUTDOWN_H

#include "base/warn.h"
#include "io_probes/mpi/abi.h"
#include "joblog/jobs/family.h"

#define MPI_MODULE_FILE "iotree/mpi-" IOTREE_VERSION ".so"
#define MPI_MODULE_ENTRY "iotree_mpi_shutdown"

/* What the ranks agreed on in MPI_Init, and this one's place. */
struct mpi_job {
    const struct mpi *mpi;
    const struct settings *settings;
    const struct warn_route *warn_route;
    int rank;
    int size;
    uint64_t key;
    int64_t first_pid;
    uint64_t start_unix_ns;
    bool shares_records;
    bool prints_times;
};

/* Collective over MPI_COMM_WORLD. `trees` are this program's, without a root if they could not be
 * had; they are changed, and stay the caller's. `began_ns` is the steady time before they were
 * taken. All ranks get the same answer: whether the log is on disk. */
typedef bool mpi_shutdown_function(const struct mpi_job *job, struct process_trees *trees,
                                   uint64_t began_ns);

#endif
