/* Three epochs, in which each rank writes 10, 200 and 3000 bytes to "data", and 1 between them.
 * Only the last rank has a fourth, which it leaves open. */
#include "test/truth/cases/truth_mpi.h"

#include <iotree/iotree.h>

static void append(MPI_File file, int bytes)
{
    MPI(File_write(file, buf, bytes, MPI_BYTE, MPI_STATUS_IGNORE));
}

int main(void)
{
    static const char *const names[] = {"load", "solve", "save"};
    static const int bytes[] = {10, 200, 3000};
    int rank = mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");

    for (int i = 0; i < 3; i++) {
        CHECK(iotree_epoch_begin(names[i]) == IOTREE_OK);
        append(file, bytes[i]);
        write_file(names[i], 5);
        CHECK(iotree_epoch_end() == IOTREE_OK);
        append(file, 1);
    }
    MPI(File_close(&file));

    if (rank == 1) {
        CHECK(iotree_epoch_begin("alone") == IOTREE_OK);
        write_file("alone", 7);
    }
    MPI(Finalize());
    CHECK(iotree_epoch_begin("late") == IOTREE_ERR_INVALID);
}
