// Two ranks write interleaved pieces in one collective call, which Open MPI passes on one by one.
// cause: small-writes
// site: write_grid
// ranks: 2
#include "answers.h"
#include <mpi.h>

enum { PIECES = 400, PIECE = 64 };

SITE void write_grid(int rank)
{
    MPI_Datatype pieces;
    MPI_File file;

    MPI_Type_vector(PIECES, PIECE, 2 * PIECE, MPI_BYTE, &pieces);
    MPI_Type_commit(&pieces);
    MPI_File_open(MPI_COMM_WORLD, "grid", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, (MPI_Offset)rank * PIECE, MPI_BYTE, pieces, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, block, PIECES * PIECE, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;

    if (IS("setup"))
        return 0;

    setenv("OMPI_MCA_fcoll", IS("slow") ? "individual" : "vulcan", 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    write_grid(rank);
    return MPI_Finalize();
}
