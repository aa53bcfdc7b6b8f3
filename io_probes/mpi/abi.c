#include "io_probes/mpi/abi.h"

#include "base/buffer.h"
#include "base/glibc.h"

enum { LONGEST_VERSION = 8192, MPICH_STATUS_SIZE = 20, OPEN_MPI_STATUS_SIZE = 24 };

/* A program that names one of these objects has the copy that is in use. */
static mpi_handle open_mpi_object(void *library, const char *symbol)
{
    void *object = LIBDL(dlsym)(RTLD_DEFAULT, symbol);

    return (mpi_handle)(object ? object : LIBDL(dlsym)(library, symbol));
}

static bool is_of_mpich_family(void *library)
{
    static const char *const members[] = {"MPICH", "MVAPICH", "Intel(R) MPI", "ParaStation"};
    int (*get_version)(char *text, int *length) = LIBDL(dlsym)(library, "PMPI_Get_library_version");
    struct buffer version = {0};
    char *text = buffer_reserve(&version, LONGEST_VERSION + 1);
    bool is_member = false;
    int length = 0;

    /* MPICH can also be built for the standard ABI of MPI 5, whose handles are others. */
    if (text && get_version && !LIBDL(dlsym)(library, "PMPI_Abi_get_info") &&
        get_version(text, &length) == MPI_OK)
        for (size_t i = 0; i < COUNT_OF(members); i++)
            is_member |= strstr(text, members[i]) != NULL;

    buffer_free(&version);
    return is_member;
}

#define LOAD_FUNCTION(name, ...) \
    found &= (mpi->name = LIBDL(dlsym)(library, "PMPI_" #name)) != NULL;
#define LOAD_CONSTANT(name, symbol, value)                                  \
    mpi->name = mpi->is_mpich ? (value) : open_mpi_object(library, symbol); \
    found &= mpi->is_mpich || mpi->name;

bool mpi_load(struct mpi *mpi, void *library)
{
    bool found = true;

    mpi->is_mpich = !LIBDL(dlsym)(library, "ompi_mpi_comm_world");
    if (mpi->is_mpich && !is_of_mpich_family(library))
        return false;

    MPI_FUNCTIONS(LOAD_FUNCTION)
    MPI_CONSTANTS(LOAD_CONSTANT)
    mpi->Type_get_envelope_c = LIBDL(dlsym)(library, "PMPI_Type_get_envelope_c");
    mpi->no_status = mpi->is_mpich ? (void *)1 : NULL;
    mpi->handle_size = mpi->is_mpich ? sizeof(int) : sizeof(void *);
    mpi->status_size = mpi->is_mpich ? MPICH_STATUS_SIZE : OPEN_MPI_STATUS_SIZE;
    mpi->first_combiner = mpi->is_mpich;
    return found;
}
