/* One copy of HDF5, of version 1.10 to 2.x. Nothing is taken from its headers, so one build serves
 * them all and needs none. */
#ifndef IOTREE_IO_PROBES_HDF5_ABI_H
#define IOTREE_IO_PROBES_HDF5_ABI_H

#include "io_probes/library_copy.h"

#include <sys/types.h>

typedef int64_t hdf5_id;

enum { HDF5_DEFAULT = 0, HDF5_MOST_DIMENSIONS = 32, HDF5_BASIC_FACTS = 1, HDF5_COLLECTIVE = 1 };
enum { HDF5_ID_OF_DATASET = 5, HDF5_LAYOUT_CHUNKED = 2 };
enum { HDF5_SELECTS_POINTS = 1, HDF5_SELECTS_HYPERSLAB = 2 };

/* What may stand in the place of a dataspace. */
enum { HDF5_SPACE_ALL, HDF5_SPACE_BLOCK, HDF5_SPACE_IN_LIST };

/* The start of H5O_info1_t and H5O_info2_t, and room for the rest. The older has one word of
 * address. */
struct hdf5_facts {
    unsigned long file_number;
    uint64_t address[2];
    uint64_t rest[32];
};

/* clang-format off */
#define HDF5_FUNCTIONS(X) \
    X(int,     H5get_libversion, unsigned *major, unsigned *minor, unsigned *release) \
    X(hdf5_id, H5Dget_create_plist, hdf5_id dataset) \
    X(hdf5_id, H5Dget_space, hdf5_id dataset) \
    X(hdf5_id, H5Dget_type, hdf5_id dataset) \
    X(int,     H5Eauto_is_v2, hdf5_id stack, unsigned *is_v2) \
    X(int,     H5Eclear2, hdf5_id stack) \
    X(int,     H5Eget_auto2, hdf5_id stack, void **function, void **data) \
    X(hdf5_id, H5Eget_current_stack, void) \
    X(ssize_t, H5Eget_num, hdf5_id stack) \
    X(int,     H5Eset_auto2, hdf5_id stack, void *function, void *data) \
    X(int,     H5Eset_current_stack, hdf5_id stack) \
    X(ssize_t, H5Fget_name, hdf5_id object, char *name, size_t room) \
    X(ssize_t, H5Iget_name, hdf5_id object, char *name, size_t room) \
    X(int,     H5Iget_type, hdf5_id id) \
    X(int,     H5Iis_valid, hdf5_id id) \
    X(int,     H5Pclose, hdf5_id list) \
    X(int,     H5Pget_chunk, hdf5_id list, int room, uint64_t *lengths) \
    X(int,     H5Pget_layout, hdf5_id list) \
    X(int,     H5Sclose, hdf5_id space) \
    X(int,     H5Sget_regular_hyperslab, hdf5_id space, uint64_t *start, uint64_t *stride, uint64_t *count, uint64_t *block) \
    X(int64_t, H5Sget_select_npoints, hdf5_id space) \
    X(int,     H5Sget_select_type, hdf5_id space) \
    X(int,     H5Sget_simple_extent_ndims, hdf5_id space) \
    X(int64_t, H5Sget_simple_extent_npoints, hdf5_id space) \
    X(int,     H5Sis_regular_hyperslab, hdf5_id space) \
    X(int,     H5Tclose, hdf5_id type) \
    X(size_t,  H5Tget_size, hdf5_id type)

/* Of later versions, of parallel builds, or deprecated. */
#define HDF5_OPTIONAL_FUNCTIONS(X) \
    X(int,     H5Dget_chunk_storage_size, hdf5_id dataset, const uint64_t *offset, uint64_t *size) \
    X(int,     H5Eget_auto1, void **function, void **data) \
    X(int,     H5Eset_auto1, void *function, void *data) \
    X(int,     H5Oget_info2, hdf5_id object, struct hdf5_facts *facts, unsigned wanted) \
    X(int,     H5Oget_info3, hdf5_id object, struct hdf5_facts *facts, unsigned wanted) \
    X(int,     H5Pget_dxpl_mpio, hdf5_id list, int *mode) \
    X(int,     H5Pget_fapl_mpio, hdf5_id list, void *comm, void *hints)
/* clang-format on */

#define HDF5_FUNCTION_FIELD(type, name, ...) type (*name)(__VA_ARGS__);

struct hdf5 {
    struct library_copy copy;
    HDF5_FUNCTIONS(HDF5_FUNCTION_FIELD)
    HDF5_OPTIONAL_FUNCTIONS(HDF5_FUNCTION_FIELD)
    uint64_t lives; /* H5close calls, after each of which its numbering starts again */
};

/* Before 1.10 an id is an int. */
static inline bool hdf5_is_known(unsigned major, unsigned minor)
{
    return (major == 1 && minor >= 10 && minor <= 14) || major == 2;
}

/* The `load` of its struct library. */
bool hdf5_load(struct library_copy *copy);

/* What the calling thread could see of our queries: its errors, how they print, and errno. */
struct hdf5_errors {
    hdf5_id stack;
    void *printer;
    void *printer_data;
    bool is_old_printer;
    int number;
};

/* Our queries stand between these two, since any query would clear the error stack, and a failing
 * one would print it. */
struct hdf5_errors hdf5_set_errors_aside(const struct hdf5 *hdf5);
void hdf5_restore_errors(const struct hdf5 *hdf5, const struct hdf5_errors *errors);

#endif
