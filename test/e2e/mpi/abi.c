/* Compares what io_probes/mpi/abi.c makes of the loaded library with that library's own header. */
#include "io_probes/mpi/abi.h"
#include "test/truth/cases/truth_mpi.h"

#include <dlfcn.h>

#define SAME(field, constant) CHECK(mpi.field == (mpi_handle)(constant))

static void check_combiners(int first)
{
    static const int places[][2] = {
        {MPI_COMBINER_NAMED, 0},        {MPI_COMBINER_DUP, 1},
        {MPI_COMBINER_CONTIGUOUS, 2},   {MPI_COMBINER_VECTOR, 3},
        {MPI_COMBINER_HVECTOR, 5},      {MPI_COMBINER_INDEXED, 6},
        {MPI_COMBINER_HINDEXED, 8},     {MPI_COMBINER_INDEXED_BLOCK, 9},
        {MPI_COMBINER_STRUCT, 11},      {MPI_COMBINER_SUBARRAY, 12},
        {MPI_COMBINER_DARRAY, 13},      {MPI_COMBINER_F90_REAL, 14},
        {MPI_COMBINER_F90_COMPLEX, 15}, {MPI_COMBINER_F90_INTEGER, 16},
        {MPI_COMBINER_RESIZED, 17},     {MPI_COMBINER_HINDEXED_BLOCK, 18},
    };

    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        CHECK(places[i][0] == first + places[i][1]);
}

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): it is a table. */
int main(void)
{
    struct mpi mpi;
    Dl_info library;

    CHECK(dladdr((void *)PMPI_Comm_rank, &library));
    CHECK(mpi_load(&mpi, dlopen(library.dli_fname, RTLD_LAZY)));

    SAME(world, MPI_COMM_WORLD);
    SAME(self, MPI_COMM_SELF);
    SAME(byte, MPI_BYTE);
    SAME(int64, MPI_INT64_T);
    SAME(max, MPI_MAX);
    SAME(sum, MPI_SUM);
    SAME(bit_and, MPI_BAND);
    SAME(bit_xor, MPI_BXOR);
    SAME(errors_return, MPI_ERRORS_RETURN);
    SAME(no_info, MPI_INFO_NULL);
    SAME(no_request, MPI_REQUEST_NULL);
    SAME(no_type, MPI_DATATYPE_NULL);
    SAME(no_file, MPI_FILE_NULL);
    check_combiners(mpi.first_combiner);

    CHECK(mpi.no_status == MPI_STATUS_IGNORE);
    CHECK(mpi.no_status == MPI_STATUSES_IGNORE);
    CHECK(mpi.handle_size == sizeof(MPI_Request) && sizeof(MPI_File) == sizeof(mpi_handle));
    CHECK(mpi.status_size == sizeof(MPI_Status));
    CHECK(mpi.status_size <= sizeof(struct mpi_status));
    CHECK(MPI_OK == MPI_SUCCESS && MPI_WRITE_ONLY == MPI_MODE_WRONLY);
    CHECK(MPI_LONGEST_HINT >= MPI_MAX_INFO_VAL && MPI_LONGEST_HINT >= MPI_MAX_INFO_KEY);
    CHECK(sizeof(MPI_Offset) == sizeof(int64_t) && sizeof(MPI_Count) == sizeof(int64_t));
}
