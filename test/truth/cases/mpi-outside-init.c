// POSIX I/O before MPI_Init and after MPI_Finalize.
// ranks: 2
// expect: POSIX before POSIX_BYTES_WRITTEN 400
// expect: POSIX during POSIX_BYTES_WRITTEN 200
// expect: POSIX after POSIX_BYTES_WRITTEN 600
#include "truth_mpi.h"

int main(void)
{
    int early = create("before");
    put(early, 100);
    mpi_start();
    put(early, 100);
    write_file("during", 100);
    MPI(Finalize());
    write_file("after", 300);
}
