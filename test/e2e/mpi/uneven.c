/* Rank r writes 100 * (r + 1) bytes to "shared" through MPI-IO and to "plain" through POSIX. Only
 * odd ranks use "some". With an argument, rank 0 renames that folder before MPI_Finalize. */
#include "test/truth/cases/truth_mpi.h"

int main(int count, char **words)
{
    int rank = mpi_start();
    int bytes = 100 * (rank + 1);
    MPI_File file = mpi_create(MPI_COMM_WORLD, "shared");

    MPI(File_write_at_all(file, 50L * rank * (rank + 1), buf, bytes, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    write_file("plain", bytes);
    if (rank % 2)
        write_file("some", 1);

    if (count > 1 && rank == 0)
        CHECK(rename(words[1], "moved") == 0);
    MPI(Barrier(MPI_COMM_WORLD));
    MPI(Finalize());
}
