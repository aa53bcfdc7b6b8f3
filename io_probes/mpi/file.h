/* What is known of each open MPI file, and what its calls count. Any thread may call these. */
#ifndef IOTREE_IO_PROBES_MPI_FILE_H
#define IOTREE_IO_PROBES_MPI_FILE_H

#include "io_probes/files/breakdown.h"
#include "io_probes/mpi/call.h"
#include "stats/schema/mpiio.h"

/* A read or write. Its bytes may be known only later than its time. */
struct mpi_access {
    struct mpi_file *file; /* NULL if it is not counted */
    enum direction direction;
    uint64_t start;
    uint64_t end;
    uint64_t bytes; /* that it asked for */
    uint64_t span;
    int64_t offset; /* in bytes, for the trace; -1 if it isn't known */
};

struct mpi_file {
    mpi_handle handle; /* 0 while the entry is free */
    struct stats_node *node;
    uint64_t stamp;
    bool notes_hints;        /* one rank of its communicator does */
    double spread;           /* of its view: bytes of file for each byte of data; 0 if empty */
    struct mpi_access split; /* a split collective read that has begun */
    struct mpi_file *next;
};

/* NULL unless its calls are counted. */
struct mpi_file *mpi_file_find(mpi_handle handle);

/* False without memory. */
bool mpi_file_enter(mpi_handle handle, struct stats_node *node, bool notes_hints);

static inline void mpi_file_forget(struct mpi_file *file)
{
    PUBLISH(file->handle, 0);
}

/* Counts a datatype by the constructor that made it. */
void mpi_add_constructor(const struct stats_update *update, unsigned constructor);
unsigned mpi_constructor_of(mpi_handle type);

/* Counts the bytes of an access whose call was counted. `status` is NULL if all of them moved. */
void mpi_count_bytes(const struct mpi_access *access, const void *status);

/* request.c keeps nonblocking reads, from when they are posted until a wait or a test tells their
 * bytes. */

/* `request` points at its MPI_Request. False without memory. */
bool requests_add(const struct mpi_access *access, const void *request);

/* Counts those of one file, or of all, with the bytes that they asked for. */
void requests_abandon(const struct mpi_file *file);

#endif
