/* The MPI library that a process has loaded. It has one of three ABIs: Open MPI's, MPICH's, or the
 * standard one of MPI 5. Nothing is taken from an mpi.h, so one build serves all, and needs none.
 */
#ifndef IOTREE_IO_PROBES_MPI_ABI_H
#define IOTREE_IO_PROBES_MPI_ABI_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mpi_abi { MPI_ABI_OPEN_MPI, MPI_ABI_MPICH, MPI_ABI_STANDARD, MPI_ABIS };

/* A handle is an int in MPICH's ABI, and a pointer in the others. Both travel in a register, and on
 * our little-endian processors a zeroed one can receive either. */
typedef uintptr_t mpi_handle;

/* Room for the MPI_Status of any. */
struct mpi_status {
    uint64_t words[4];
};

typedef void mpi_operation(void *from, void *into, int *count, void *type);
typedef int mpi_attribute_copier(mpi_handle comm, int key, void *state, void *value, void *copy,
                                 int *is_copied);
typedef int mpi_attribute_deleter(mpi_handle comm, int key, void *value, void *state);

enum { MPI_OK = 0, MPI_LONGEST_HINT = 1024, MPI_COMBINER_LIMIT = 128 };

/* clang-format off */
#define MPI_FUNCTIONS(X) \
    X(Allreduce, const void *from, void *into, int count, mpi_handle type, mpi_handle op, mpi_handle comm) \
    X(Bcast, void *data, int count, mpi_handle type, int root, mpi_handle comm) \
    X(Comm_create_keyval, mpi_attribute_copier *copier, mpi_attribute_deleter *deleter, int *key, void *state) \
    X(Comm_dup, mpi_handle comm, mpi_handle *copy) \
    X(Comm_free, mpi_handle *comm) \
    X(Comm_rank, mpi_handle comm, int *rank) \
    X(Comm_set_attr, mpi_handle comm, int key, void *value) \
    X(Comm_set_errhandler, mpi_handle comm, mpi_handle handler) \
    X(Comm_size, mpi_handle comm, int *size) \
    X(File_close, mpi_handle *file) \
    X(File_get_byte_offset, mpi_handle file, int64_t offset, int64_t *bytes) \
    X(File_get_errhandler, mpi_handle file, mpi_handle *handler) \
    X(File_get_position, mpi_handle file, int64_t *offset) \
    X(File_open, mpi_handle comm, const char *name, int mode, mpi_handle hints, mpi_handle *file) \
    X(File_set_errhandler, mpi_handle file, mpi_handle handler) \
    X(File_sync, mpi_handle file) \
    X(File_write_at, mpi_handle file, int64_t offset, const void *data, int count, mpi_handle type, void *status) \
    X(File_write_at_all, mpi_handle file, int64_t offset, const void *data, int count, mpi_handle type, void *status) \
    X(Get_elements_x, const void *status, mpi_handle type, int64_t *count) \
    X(Iallreduce, const void *from, void *into, int count, mpi_handle type, mpi_handle op, mpi_handle comm, mpi_handle *request) \
    X(Info_create, mpi_handle *info) \
    X(Info_free, mpi_handle *info) \
    X(Info_get, mpi_handle info, const char *key, int room, char *value, int *found) \
    X(Info_get_nkeys, mpi_handle info, int *count) \
    X(Info_get_nthkey, mpi_handle info, int number, char *key) \
    X(Info_set, mpi_handle info, const char *key, const char *value) \
    X(Op_create, mpi_operation *operation, int commutes, mpi_handle *op) \
    X(Op_free, mpi_handle *op) \
    X(Recv, void *data, int count, mpi_handle type, int from, int tag, mpi_handle comm, void *status) \
    X(Reduce, const void *from, void *into, int count, mpi_handle type, mpi_handle op, int root, mpi_handle comm) \
    X(Scan, const void *from, void *into, int count, mpi_handle type, mpi_handle op, mpi_handle comm) \
    X(Send, const void *data, int count, mpi_handle type, int to, int tag, mpi_handle comm) \
    X(Test, mpi_handle *request, int *is_done, void *status) \
    X(Type_commit, mpi_handle *type) \
    X(Type_contiguous, int count, mpi_handle old, mpi_handle *type) \
    X(Type_free, mpi_handle *type) \
    X(Type_get_envelope, mpi_handle type, int *integers, int *addresses, int *types, int *combiner) \
    X(Type_get_extent_x, mpi_handle type, int64_t *lower, int64_t *extent) \
    X(Type_size_x, mpi_handle type, int64_t *size)

/*    field          Open MPI's symbol          MPICH's     the standard's */
#define MPI_CONSTANTS(X) \
    X(world,         "ompi_mpi_comm_world",     0x44000000, 0x101) \
    X(self,          "ompi_mpi_comm_self",      0x44000001, 0x102) \
    X(byte,          "ompi_mpi_byte",           0x4c00010d, 0x247) \
    X(int64,         "ompi_mpi_int64_t",        0x4c00083a, 0x258) \
    X(max,           "ompi_mpi_op_max",         0x58000001, 0x023) \
    X(sum,           "ompi_mpi_op_sum",         0x58000003, 0x021) \
    X(bit_and,       "ompi_mpi_op_band",        0x58000006, 0x028) \
    X(bit_xor,       "ompi_mpi_op_bxor",        0x5800000a, 0x02a) \
    X(errors_return, "ompi_mpi_errors_return",  0x54000001, 0x143) \
    X(no_info,       "ompi_mpi_info_null",      0x1c000000, 0x130) \
    X(no_request,    "ompi_request_null",       0x2c000000, 0x180) \
    X(no_type,       "ompi_mpi_datatype_null",  0x0c000000, 0x200) \
    X(no_file,       "ompi_mpi_file_null",      0,          0x118)
/* clang-format on */

#define MPI_FUNCTION_FIELD(name, ...) int (*name)(__VA_ARGS__);
#define MPI_CONSTANT_FIELD(name, ...) mpi_handle name;

/* Constant once loaded. The functions are the library's own PMPI_ ones, which no tool sees. */
struct mpi {
    MPI_FUNCTIONS(MPI_FUNCTION_FIELD)
    MPI_CONSTANTS(MPI_CONSTANT_FIELD)

    /* NULL before MPI 4. The older form refuses a type that was made with large counts. */
    int (*Type_get_envelope_c)(mpi_handle type, int64_t *integers, int64_t *addresses,
                               int64_t *counts, int64_t *types, int *combiner);

    void *no_status;
    size_t handle_size; /* of all but files, which are always pointers */
    size_t status_size;
    int write_only; /* MPI_MODE_WRONLY */

    /* For each MPI_COMBINER_ constant, the MPIIO_TYPE_ counter of such datatypes. */
    uint8_t constructors[MPI_COMBINER_LIMIT];

    enum mpi_abi abi;
    bool is_of_mpich_family; /* which may be built for the standard ABI too */
};

/* `library` is a handle of dlopen. False if it is of another ABI, or older than MPI 3. */
bool mpi_load(struct mpi *mpi, void *library);

/* Appends what the library says of its name and version. MPI need not be initialized. */
void mpi_add_version(struct buffer *out, void *library);

/* Gives a file's access mode with the bits of Open MPI and MPICH, which are those of a log. */
unsigned mpi_logged_mode(const struct mpi *mpi, int mode);

/* Without what a register may hold above an int. */
static inline mpi_handle mpi_plain(const struct mpi *mpi, mpi_handle handle)
{
    return mpi->abi == MPI_ABI_MPICH ? (uint32_t)handle : handle;
}

#endif
