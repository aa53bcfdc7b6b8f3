/* Nonblocking reads, from when they are posted until a wait or a test tells their bytes. Any
 * thread may call these. */
#ifndef IOTREE_IO_PROBES_MPI_REQUEST_H
#define IOTREE_IO_PROBES_MPI_REQUEST_H

#include "io_probes/mpi/file.h"

/* `request` points at its MPI_Request. False without memory. */
bool requests_add(const struct mpi_access *access, const void *request);

/* Counts those of one file, or of all, with the bytes that they asked for. */
void requests_abandon(const struct mpi_file *file);

#endif
