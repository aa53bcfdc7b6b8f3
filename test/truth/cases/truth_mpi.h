// Shared by the MPI programs of the tests.
#ifndef IOTREE_TEST_TRUTH_MPI_H
#define IOTREE_TEST_TRUTH_MPI_H

#include "truth.h"

#include <mpi.h>

#define MPI(call) CHECK(MPI_##call == MPI_SUCCESS)

// Starts MPI and returns this process's rank.
static inline int mpi_start(void)
{
    int rank;
    MPI(Init(NULL, NULL));
    MPI(Comm_rank(MPI_COMM_WORLD, &rank));
    return rank;
}

static inline MPI_File mpi_create(MPI_Comm comm, const char *name)
{
    MPI_File file;
    MPI(File_open(comm, name, MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file));
    return file;
}

#endif
