/* Another PMPI tool. It prints how many writes it saw. */
#include <mpi.h>
#include <stdio.h>

static int writes;

int MPI_File_write_at_all(MPI_File file, MPI_Offset offset, const void *data, int count,
                          MPI_Datatype type, MPI_Status *status)
{
    writes++;
    return PMPI_File_write_at_all(file, offset, data, count, type, status);
}

int MPI_Finalize(void)
{
    printf("%d\n", writes);
    return PMPI_Finalize();
}
