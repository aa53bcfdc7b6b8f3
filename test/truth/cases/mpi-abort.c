// One rank calls MPI_Abort after all have written; the launcher kills the other.
// ranks: 2
// expect: MPI-IO data MPIIO_BYTES_WRITTEN 2000
// size: data 2000
// status: 3
#include "truth_mpi.h"

int main(void)
{
    int rank = mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    MPI(File_write_at(file, rank * 1000, buf, 1000, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(Barrier(MPI_COMM_WORLD));
    if (rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    for (;;)
        pause();
}
