// Rank 0 computes longer before each collective write. The other waits inside MPI-IO, but not for
// I/O.
// cause: none
// ranks: 2
// local: yes
#include "answers.h"
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_File file;

    if (IS("setup"))
        return 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (int step = 0; step < 100; step++) {
        if (rank == 0)
            compute(0.02);
        if (IS("slow"))
            MPI_File_write_at_all(file, (step * 2 + rank) * 64 * KIB, block, 64 * KIB, MPI_BYTE,
                                  MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
    return MPI_Finalize();
}
