/* Compares what io_probes/mpi/abi.c makes of the loaded library with that library's own header. */
#include "io_probes/mpi/abi.h"
#include "stats/schema/mpiio.h"
#include "test/truth/cases/truth_mpi.h"

#include <dlfcn.h>

#define SAME(field, constant) CHECK(mpi.field == (mpi_handle)(constant))

#define COMBINER(name)                         \
    {                                          \
        MPI_COMBINER_##name, MPIIO_TYPE_##name \
    }

static void check_combiners(const struct mpi *mpi)
{
    static const int counters[][2] = {
        COMBINER(NAMED),
        COMBINER(DUP),
        COMBINER(CONTIGUOUS),
        COMBINER(VECTOR),
        COMBINER(HVECTOR),
        COMBINER(INDEXED),
        COMBINER(HINDEXED),
        COMBINER(INDEXED_BLOCK),
        COMBINER(HINDEXED_BLOCK),
        COMBINER(STRUCT),
        COMBINER(SUBARRAY),
        COMBINER(DARRAY),
        COMBINER(RESIZED),
        {MPI_COMBINER_F90_REAL, MPIIO_TYPE_F90},
        {MPI_COMBINER_F90_COMPLEX, MPIIO_TYPE_F90},
        {MPI_COMBINER_F90_INTEGER, MPIIO_TYPE_F90},
    };

    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
        CHECK(mpi->constructors[counters[i][0]] == counters[i][1]);
}

static void check_modes(const struct mpi *mpi)
{
    static const int modes[] = {
        MPI_MODE_CREATE, MPI_MODE_RDONLY,          MPI_MODE_WRONLY,
        MPI_MODE_RDWR,   MPI_MODE_DELETE_ON_CLOSE, MPI_MODE_UNIQUE_OPEN,
        MPI_MODE_EXCL,   MPI_MODE_APPEND,          MPI_MODE_SEQUENTIAL,
    };

    CHECK(mpi->write_only == MPI_MODE_WRONLY);
    for (unsigned bit = 0; bit < sizeof modes / sizeof *modes; bit++)
        CHECK(mpi_logged_mode(mpi, modes[bit]) == 1U << bit);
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
    check_combiners(&mpi);
    check_modes(&mpi);

    CHECK(mpi.no_status == MPI_STATUS_IGNORE);
    CHECK(mpi.no_status == MPI_STATUSES_IGNORE);
    CHECK(mpi.handle_size == sizeof(MPI_Request) && sizeof(MPI_File) == sizeof(mpi_handle));
    CHECK(mpi.status_size == sizeof(MPI_Status));
    CHECK(mpi.status_size <= sizeof(struct mpi_status));
    CHECK(MPI_OK == MPI_SUCCESS);
    CHECK(MPI_LONGEST_HINT >= MPI_MAX_INFO_VAL && MPI_LONGEST_HINT >= MPI_MAX_INFO_KEY);
    CHECK(sizeof(MPI_Offset) == sizeof(int64_t) && sizeof(MPI_Count) == sizeof(int64_t));
}
