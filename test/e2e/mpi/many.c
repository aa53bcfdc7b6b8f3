/* Every rank writes a byte to each of SHARED files, through POSIX and to every tenth through stdio,
 * but the last rank leaves out the last file. Each also writes to OWN files that no other uses. */
#include "test/truth/cases/truth_mpi.h"

enum { SHARED = 2500, OWN = 6000 };

int main(void)
{
    int rank = mpi_start();
    int size = 0;
    char name[64];

    MPI(Comm_size(MPI_COMM_WORLD, &size));
    for (int i = 0; i < SHARED - (rank == size - 1); i++) {
        snprintf(name, sizeof name, "shared-%d", i);
        write_file(name, 1);

        FILE *stream = i % 10 ? NULL : fopen(name, "a");

        CHECK(i % 10 || (stream && fputc('x', stream) == 'x' && fclose(stream) == 0));
    }
    for (int i = 0; i < OWN; i++) {
        snprintf(name, sizeof name, "own-%d-%d", rank, i);
        write_file(name, 1);
    }
    MPI(Finalize());
}
