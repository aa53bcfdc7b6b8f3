/* Each rank makes five calls on "data", through a view of the ints from byte 1000 * (rank + 1). */
#include "test/truth/cases/truth_mpi.h"

int main(void)
{
    int rank = mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");
    MPI_Request request;
    MPI_Datatype nothing;

    MPI(File_write_shared(file, buf, 3, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_set_view(file, 1000 * (rank + 1), MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    MPI(File_write(file, buf, 2, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_write_all(file, buf, 4, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_write_at(file, 10, buf, 1, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_iread_at(file, 1, buf, 5, MPI_INT, &request));
    MPI(Wait(&request, MPI_STATUS_IGNORE));
    MPI(File_close(&file));

    file = mpi_create(MPI_COMM_WORLD, "empty-view");
    MPI(Type_contiguous(0, MPI_INT, &nothing));
    MPI(Type_commit(&nothing));
    MPI(File_set_view(file, 0, MPI_INT, nothing, "native", MPI_INFO_NULL));
    MPI(File_write_all(file, buf, 0, MPI_INT, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    MPI(Finalize());

    if (getenv("WRITE_LATE"))
        write_file(rank ? "late" : "later", 7);
}
