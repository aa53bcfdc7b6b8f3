// Independent MPI-IO on a shared file and on a file per rank, and the POSIX I/O beneath.
// ranks: 2
// expect: MPI-IO shared MPIIO_COLL_OPENS 2 MPIIO_INDEP_WRITES 2 MPIIO_BYTES_WRITTEN 8000
// expect: MPI-IO shared MPIIO_INDEP_READS 2 MPIIO_BYTES_READ 8000 MPIIO_SYNCS 2
// expect: POSIX shared POSIX_BYTES_WRITTEN 8000 POSIX_BYTES_READ 8000
// expect: MPI-IO own-? FILES 2 MPIIO_INDEP_OPENS 2 MPIIO_BYTES_WRITTEN 200
// size: shared 8000
#include "truth_mpi.h"

int main(void)
{
    int rank = mpi_start(), out[1000] = {[999] = rank + 1}, in[1000];
    MPI_File shared = mpi_create(MPI_COMM_WORLD, "shared");
    MPI(File_write_at(shared, rank * 4000, out, 1000, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_sync(shared));
    MPI(File_read_at(shared, rank * 4000, in, 1000, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(in[999] == rank + 1);
    MPI(File_close(&shared));

    MPI_File own = mpi_create(MPI_COMM_SELF, rank ? "own-1" : "own-0");
    MPI(File_write(own, buf, 100, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&own));
    MPI(Finalize());
}
