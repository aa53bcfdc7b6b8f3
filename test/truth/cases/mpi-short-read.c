// An MPI-IO read that meets end of file moves fewer bytes than it asked for.
// ranks: 1
// expect: MPI-IO data MPIIO_INDEP_READS 1 MPIIO_BYTES_READ 1000
// input: data 1000
#include "truth_mpi.h"

int main(void)
{
    int count;
    MPI_Status status;
    mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    MPI(File_read_at(file, 0, buf, 50000, MPI_BYTE, &status));
    MPI(Get_count(&status, MPI_BYTE, &count));
    CHECK(count == 1000);
    MPI(File_close(&file));
    MPI(Finalize());
}
