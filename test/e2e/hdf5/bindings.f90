program bindings
    use hdf5
    implicit none
    integer(hid_t) :: file, space, dataset
    integer(hsize_t) :: lengths(1) = [25]
    integer :: values(25) = 7, error

    call h5open_f(error)
    call h5fcreate_f("data.h5", H5F_ACC_TRUNC_F, file, error)
    call h5screate_simple_f(1, lengths, space, error)
    call h5dcreate_f(file, "d", H5T_NATIVE_INTEGER, space, dataset, error)
    call h5dwrite_f(dataset, H5T_NATIVE_INTEGER, values, lengths, error)
    call h5dclose_f(dataset, error)
    call h5fclose_f(file, error)
    call h5close_f(error)
end program
