/* An MPI simulation whose checkpoint is slow, for a reason that iotree finds.
 *
 *     mpicc -g particles.c -o particles
 *     mpirun -n 2 iotree run -- ./particles
 *
 * docs/tutorial-mpi.md mends it.
 */
#include <mpi.h>

enum { PARTICLES = 100000, STEPS = 20 };

struct particle {
    double position[3];
    double velocity[3];
};

/* Each rank has particles of its own. */
static struct particle particles[PARTICLES];

static void move(void)
{
    for (int i = 0; i < PARTICLES; i++) {
        particles[i].velocity[2] -= 0.1;
        for (int axis = 0; axis < 3; axis++)
            particles[i].position[axis] += particles[i].velocity[axis];
    }
}

/* All ranks write one file, in which their particles follow each other. */
static void checkpoint(int rank)
{
    MPI_Offset start = rank * (MPI_Offset)sizeof(particles);
    int size = sizeof(struct particle);
    MPI_File file;

    MPI_File_open(MPI_COMM_WORLD, "checkpoint", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    for (MPI_Offset i = 0; i < PARTICLES; i++)
        MPI_File_write_at(file, start + i * size, &particles[i], size, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    for (int step = 0; step < STEPS; step++)
        move();
    checkpoint(rank);

    return MPI_Finalize();
}
