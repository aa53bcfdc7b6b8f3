#include "io_probes/mpi/abi.h"

#include "base/glibc.h"
#include "stats/schema/mpiio.h"

enum { LONGEST_VERSION = 8192 };

static const struct shape {
    size_t handle_size;
    size_t status_size;
    uintptr_t no_status;
    int write_only;
} shapes[MPI_ABIS] = {
    [MPI_ABI_OPEN_MPI] = {sizeof(void *), 24, 0, 4},
    [MPI_ABI_MPICH] = {sizeof(int), 20, 1, 4},
    [MPI_ABI_STANDARD] = {sizeof(void *), 32, 0, 256},
};

/* The MPI_COMBINER_ constants, in the order of enum mpi_abi. Three have an old twin for Fortran's
 * integers, which the standard ABI lacks. */
/* clang-format off */
static const struct combiner {
    uint8_t counter;
    uint8_t values[MPI_ABIS];
} combiners[] = {
    {MPIIO_TYPE_NAMED,          { 0,  1, 101}},
    {MPIIO_TYPE_DUP,            { 1,  2, 102}},
    {MPIIO_TYPE_CONTIGUOUS,     { 2,  3, 103}},
    {MPIIO_TYPE_VECTOR,         { 3,  4, 104}},
    {MPIIO_TYPE_HVECTOR,        { 4,  5, 105}},
    {MPIIO_TYPE_HVECTOR,        { 5,  6, 105}},
    {MPIIO_TYPE_INDEXED,        { 6,  7, 106}},
    {MPIIO_TYPE_HINDEXED,       { 7,  8, 107}},
    {MPIIO_TYPE_HINDEXED,       { 8,  9, 107}},
    {MPIIO_TYPE_INDEXED_BLOCK,  { 9, 10, 108}},
    {MPIIO_TYPE_STRUCT,         {10, 11, 110}},
    {MPIIO_TYPE_STRUCT,         {11, 12, 110}},
    {MPIIO_TYPE_SUBARRAY,       {12, 13, 111}},
    {MPIIO_TYPE_DARRAY,         {13, 14, 112}},
    {MPIIO_TYPE_F90,            {14, 15, 113}},
    {MPIIO_TYPE_F90,            {15, 16, 114}},
    {MPIIO_TYPE_F90,            {16, 17, 115}},
    {MPIIO_TYPE_RESIZED,        {17, 18, 116}},
    {MPIIO_TYPE_HINDEXED_BLOCK, {18, 19, 109}},
};
/* clang-format on */

/* A program that names one of these objects has the copy that is in use. */
static mpi_handle open_mpi_object(void *library, const char *symbol)
{
    void *object = LIBDL(dlsym)(RTLD_DEFAULT, symbol);

    return (mpi_handle)(object ? object : LIBDL(dlsym)(library, symbol));
}

void mpi_add_version(struct buffer *out, void *library)
{
    int (*get_version)(char *text, int *length) = LIBDL(dlsym)(library, "PMPI_Get_library_version");
    char *text = buffer_reserve(out, LONGEST_VERSION + 1);
    int length = 0;

    if (text && get_version && get_version(text, &length) == MPI_OK)
        out->size += strnlen(text, LONGEST_VERSION);
}

static bool is_of_mpich_family(void *library)
{
    static const char *const members[] = {"MPICH", "MVAPICH", "Intel(R) MPI", "ParaStation"};
    struct buffer version = {0};
    bool is_member = false;

    mpi_add_version(&version, library);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        is_member |= strstr(buffer_text(&version), members[i]) != NULL;

    buffer_free(&version);
    return is_member;
}

/* Gives MPI_ABIS for an unknown one. A library of MPI 5 gives -1 as the version of the standard ABI
 * if it has its own instead. That is asked first, because Open MPI's library for the standard ABI
 * links one that defines the objects of its own. */
static enum mpi_abi abi_of(void *library, bool is_mpich)
{
    int (*get_version)(int *major, int *minor) = LIBDL(dlsym)(library, "PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;

    if (get_version && get_version(&major, &minor) == MPI_OK && major >= 0)
        return major == 1 ? MPI_ABI_STANDARD : MPI_ABIS;
    if (LIBDL(dlsym)(library, "ompi_mpi_comm_world"))
        return MPI_ABI_OPEN_MPI;
    return is_mpich ? MPI_ABI_MPICH : MPI_ABIS;
}

#define LOAD_FUNCTION(name, ...) \
    found &= (mpi->name = LIBDL(dlsym)(library, "PMPI_" #name)) != NULL;
#define LOAD_OBJECT(name, symbol, ...) found &= (mpi->name = open_mpi_object(library, symbol)) != 0;
#define SET_CONSTANT(name, symbol, in_mpich, in_standard) \
    mpi->name = mpi->abi == MPI_ABI_MPICH ? (in_mpich) : (in_standard);

static bool load_constants(struct mpi *mpi, void *library)
{
    const struct shape *shape = &shapes[mpi->abi];
    bool found = true;

    mpi->handle_size = shape->handle_size;
    mpi->status_size = shape->status_size;
    mpi->no_status = (void *)shape->no_status;
    mpi->write_only = shape->write_only;

    memset(mpi->constructors, MPIIO_TYPE_OTHER, sizeof mpi->constructors);
    for (size_t i = 0; i < COUNT_OF(combiners); i++)
        mpi->constructors[combiners[i].values[mpi->abi]] = combiners[i].counter;

    if (mpi->abi == MPI_ABI_OPEN_MPI) {
        MPI_CONSTANTS(LOAD_OBJECT)
    } else {
        MPI_CONSTANTS(SET_CONSTANT)
    }
    return found;
}

bool mpi_load(struct mpi *mpi, void *library)
{
    bool found = true;

    mpi->is_of_mpich_family = is_of_mpich_family(library);
    mpi->abi = abi_of(library, mpi->is_of_mpich_family);
    if (mpi->abi == MPI_ABIS)
        return false;

    MPI_FUNCTIONS(LOAD_FUNCTION)
    mpi->Type_get_envelope_c = LIBDL(dlsym)(library, "PMPI_Type_get_envelope_c");
    return found && load_constants(mpi, library);
}

unsigned mpi_logged_mode(const struct mpi *mpi, int mode)
{
    /* These are the standard's values of CREATE, RDONLY, WRONLY, RDWR, DELETE_ON_CLOSE,
     * UNIQUE_OPEN, EXCL, APPEND and SEQUENTIAL, which are bits 0 to 8 in a log. */
    static const int standard[] = {2, 16, 256, 32, 4, 128, 8, 1, 64};
    unsigned logged = 0;

    if (mpi->abi != MPI_ABI_STANDARD)
        return (unsigned)mode;

    for (unsigned bit = 0; bit < COUNT_OF(standard); bit++)
        if (mode & standard[bit])
            logged |= 1U << bit;
    return logged;
}
