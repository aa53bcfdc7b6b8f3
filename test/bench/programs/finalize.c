/* The time that MPI_Finalize takes after every rank has used the same files.
 *
 *   mpirun -n RANKS [PROFILER] finalize FOLDER FILES
 *
 * Each rank opens FILES files in FOLDER, writes 100 bytes to each and closes it. Rank 0 prints the
 * nanoseconds that it spent in MPI_Finalize, and the KiB by which its largest resident size grew.
 */
#include "workload.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;

    if (argc != 3) {
        fputs("usage: finalize FOLDER FILES\n", stderr);
        return 2;
    }

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    write_many_files(argv[1], atol(argv[2]), rank);

    long kib_before = peak_kib();

    MPI_Barrier(MPI_COMM_WORLD);

    double start = now_ns();

    MPI_Finalize();

    double end = now_ns();

    if (rank == 0)
        printf("%.0f %ld\n", end - start, peak_kib() - kib_before);
    return EXIT_SUCCESS;
}
