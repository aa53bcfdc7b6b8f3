/* Shared by the HDF5 programs of the tests. */
#ifndef IOTREE_TEST_HDF5_ARRAYS_H
#define IOTREE_TEST_HDF5_ARRAYS_H

#include "test/truth/cases/truth.h"

#include <hdf5.h>

#define OK(call) CHECK((call) >= 0)
#define SIZES(...) ((const hsize_t[]){__VA_ARGS__})
#define PLAIN H5P_DEFAULT

static inline hid_t new_file(const char *name)
{
    return H5Fcreate(name, H5F_ACC_TRUNC, PLAIN, PLAIN);
}

static inline hid_t new_ints(hid_t place, const char *name, hsize_t count)
{
    return H5Dcreate2(place, name, H5T_STD_I32LE, H5Screate_simple(1, &count, NULL), PLAIN, PLAIN,
                      PLAIN);
}

static inline void write_all(hid_t dataset)
{
    OK(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, PLAIN, buf));
}

static inline void read_all(hid_t dataset)
{
    OK(H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, PLAIN, buf));
}

static inline hid_t room_for(hid_t selection)
{
    return H5Screate_simple(1, SIZES((hsize_t)H5Sget_select_npoints(selection)), NULL);
}

#endif
