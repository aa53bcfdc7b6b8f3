/* Rank 0 sends rank 1 a thousand messages. After MPI_Finalize, each rank becomes the command that
 * its arguments make, if it has any. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char message[64] = "";
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 1000; i++) {
        if (rank == 0)
            MPI_Send(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else if (rank == 1)
            MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
