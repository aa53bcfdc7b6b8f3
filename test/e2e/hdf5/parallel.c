/* Each of two ranks writes a row collectively, twice, and then reads a shape of its own. */
#include "arrays.h"
#include "test/truth/cases/truth_mpi.h"

#include <netcdf.h>

/* Debian's netCDF links the serial HDF5, so this process holds two. */
static void write_netcdf(void)
{
    int file;
    int dimension;
    int variable;

    CHECK(nc_create("serial.nc", NC_NETCDF4, &file) == NC_NOERR);
    CHECK(nc_def_dim(file, "x", 50, &dimension) == NC_NOERR);
    CHECK(nc_def_var(file, "heat", NC_FLOAT, 1, &dimension, &variable) == NC_NOERR);
    CHECK(nc_put_var_float(file, variable, (const float *)buf) == NC_NOERR);
    CHECK(nc_close(file) == NC_NOERR);
}

int main(void)
{
    hsize_t rank = (hsize_t)mpi_start();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);

    OK(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
    OK(H5Pset_all_coll_metadata_ops(access, 1));
    OK(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));

    hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, PLAIN, access);
    hid_t space = H5Screate_simple(2, SIZES(2, 1000), NULL);
    hid_t rows = H5Dcreate2(file, "rows", H5T_STD_I32LE, space, PLAIN, PLAIN, PLAIN);

    if (rank == 0)
        write_netcdf();

    OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(rank, 0), NULL, SIZES(1, 1000), NULL));
    for (int i = 0; i < 2; i++)
        OK(H5Dwrite(rows, H5T_NATIVE_INT, room_for(space), space, transfer, buf));
    OK(H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0, 0), NULL,
                           SIZES(1 + rank, 20 / (1 + rank)), NULL));
    OK(H5Dread(rows, H5T_NATIVE_INT, room_for(space), space, PLAIN, buf));

    OK(H5Dclose(rows));
    OK(H5Fclose(file));
    MPI(Finalize());
}
