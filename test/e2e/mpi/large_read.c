/* One read of 2,100 MiB from a sparse file, into one MiB of memory that is mapped many times. */
#include "test/truth/cases/truth_mpi.h"

#include <sys/mman.h>

enum { MIB = 1 << 20, MIBS = 2100 };

int main(void)
{
    const long size = (long)MIBS * MIB;
    char *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int memory = memfd_create("room", 0);

    CHECK(room != MAP_FAILED && ftruncate(memory, MIB) == 0);
    for (long at = 0; at < size; at += MIB)
        CHECK(mmap(room + at, MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                   memory, 0) != MAP_FAILED);
    mpi_start();

    MPI_File file = mpi_create(MPI_COMM_WORLD, "sparse");

    CHECK(truncate("sparse", size) == 0);
    MPI(File_read_at(file, 0, room, size / sizeof(double), MPI_DOUBLE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    CHECK(unlink("sparse") == 0);
    MPI(Finalize());
}
