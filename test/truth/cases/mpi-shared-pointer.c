// Writes through the shared file pointer: in rank order (collective), then in any order.
// ranks: 2
// expect: MPI-IO data MPIIO_COLL_WRITES 2 MPIIO_INDEP_WRITES 2 MPIIO_BYTES_WRITTEN 2200
// expect: POSIX data POSIX_BYTES_WRITTEN 2200
// size: data 2200
#include "truth_mpi.h"

int main(void)
{
    mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    MPI(File_write_ordered(file, buf, 1000, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_write_shared(file, buf, 100, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    MPI(Finalize());
}
