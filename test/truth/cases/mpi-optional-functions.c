// A program uses the large-count functions if their symbols exist, as mpi4py does. The probes
// export them beside every library, so they must work with one that lacks them.
// ranks: 2
// expect: MPI-IO data MPIIO_COLL_WRITES 2 MPIIO_BYTES_WRITTEN 600 MPIIO_INDEP_READS 2
// expect: MPI-IO data MPIIO_BYTES_READ 200
// size: data 600
#include "truth_mpi.h"

int MPI_File_write_at_all_c(MPI_File, MPI_Offset, const void *, MPI_Count, MPI_Datatype,
                            MPI_Status *) __attribute__((weak));
int MPI_File_read_c(MPI_File, void *, MPI_Count, MPI_Datatype, MPI_Status *) __attribute__((weak));

int main(void)
{
    MPI_Offset at = mpi_start() * 300;
    MPI_File file = mpi_create(MPI_COMM_WORLD, "data");

    if (MPI_File_write_at_all_c)
        MPI(File_write_at_all_c(file, at, buf, 300, MPI_BYTE, MPI_STATUS_IGNORE));
    else
        MPI(File_write_at_all(file, at, buf, 300, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(Barrier(MPI_COMM_WORLD));

    if (MPI_File_read_c)
        MPI(File_read_c(file, buf, 100, MPI_BYTE, MPI_STATUS_IGNORE));
    else
        MPI(File_read(file, buf, 100, MPI_BYTE, MPI_STATUS_IGNORE));

#if MPI_VERSION < 4
    if (MPI_File_read_c)
        CHECK(MPI_File_read_c(file, buf, (1L << 32) + 1, MPI_BYTE, MPI_STATUS_IGNORE) != 0);
#endif
    MPI(File_close(&file));
    MPI(Finalize());
}
