// Collective and split-collective MPI-IO. A begin/end pair is one operation.
// ranks: 4
// expect: MPI-IO data MPIIO_COLL_WRITES 4 MPIIO_SPLIT_WRITES 4 MPIIO_BYTES_WRITTEN 16000
// expect: MPI-IO data MPIIO_COLL_READS 4 MPIIO_SPLIT_READS 4 MPIIO_BYTES_READ 16000
// expect: MPI-IO data MPIIO_SIZE_WRITE_AGG_1K_10K 8 MPIIO_INDEP_WRITES 0
// expect: POSIX data POSIX_BYTES_WRITTEN 16000
// size: data 16000
#include "truth_mpi.h"

int main(void)
{
    int rank = mpi_start(), at = rank * 2000;
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    memset(buf, 'a' + rank, 2000);
    MPI(File_write_at_all(file, at, buf, 2000, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_write_at_all_begin(file, 8000 + at, buf, 2000, MPI_BYTE));
    MPI(File_write_at_all_end(file, buf, MPI_STATUS_IGNORE));
    MPI(File_read_at_all(file, at, buf + 2000, 2000, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_read_at_all_begin(file, 8000 + at, buf + 4000, 2000, MPI_BYTE));
    MPI(File_read_at_all_end(file, buf + 4000, MPI_STATUS_IGNORE));
    CHECK(buf[2000] == 'a' + rank && buf[5999] == 'a' + rank);
    MPI(File_close(&file));
    MPI(Finalize());
}
