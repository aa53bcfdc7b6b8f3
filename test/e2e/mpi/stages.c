/* Both ranks compute, and then rank 0 spins in a barrier while rank 1 goes on. */
#include <iotree/iotree.h>
#include <mpi.h>

static void compute(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    iotree_phase_begin("even");
    compute(0.7);
    iotree_phase_end();

    iotree_phase_begin("late");
    compute(rank * 0.7);
    MPI_Barrier(MPI_COMM_WORLD);
    iotree_phase_end();
    return MPI_Finalize();
}
