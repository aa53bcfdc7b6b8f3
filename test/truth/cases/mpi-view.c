// Ranks interleave through a strided file view. Bytes count the data, not the gaps.
// ranks: 2
// expect: MPI-IO data MPIIO_VIEWS 2 MPIIO_COLL_WRITES 2 MPIIO_BYTES_WRITTEN 8000
// expect: POSIX data POSIX_BYTES_WRITTEN >=8000 POSIX_MAX_BYTE_WRITTEN 7999
// size: data 8000
#include "truth_mpi.h"

int main(void)
{
    int rank = mpi_start();
    MPI_Datatype strided;
    MPI(Type_vector(100, 10, 20, MPI_INT, &strided));
    MPI(Type_commit(&strided));
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    MPI(File_set_view(file, rank * 40, MPI_INT, strided, "native", MPI_INFO_NULL));
    MPI(File_write_all(file, buf, 1000, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    MPI(Type_free(&strided));
    MPI(Finalize());
}
