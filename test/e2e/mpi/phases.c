/* Within "run", which is open across MPI_Finalize, each rank has ten steps that write 100 bytes to
 * "data", and rank 1 saves 7 bytes. After MPI_Finalize both clean up, and rank 0 with 3 bytes. */
#include "test/truth/cases/truth_mpi.h"

#include <iotree/iotree.h>

int main(void)
{
    CHECK(iotree_phase_begin("run") == IOTREE_OK);

    int rank = mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");

    for (int step = 0; step < 10; step++) {
        CHECK(iotree_phase_begin("step") == IOTREE_OK);
        MPI(File_write_at_all(file, 100 * (2 * step + rank), buf, 100, MPI_BYTE,
                              MPI_STATUS_IGNORE));
        CHECK(iotree_phase_end() == IOTREE_OK);
    }
    MPI(File_close(&file));

    if (rank == 1) {
        CHECK(iotree_phase_begin("save") == IOTREE_OK);
        write_file("alone", 7);
        CHECK(iotree_phase_end() == IOTREE_OK);
    }
    MPI(Finalize());

    CHECK(iotree_phase_begin("clean") == IOTREE_OK);
    if (rank == 0)
        write_file("late", 3);
    CHECK(iotree_phase_end() == IOTREE_OK);
    CHECK(iotree_phase_end() == IOTREE_OK);
}
