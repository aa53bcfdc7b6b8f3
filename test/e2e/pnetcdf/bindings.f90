program bindings
    use mpi
    use pnetcdf
    implicit none
    integer :: file, dimension, variable, error
    integer :: values(25) = 7

    call MPI_Init(error)
    call check(nf90mpi_create(MPI_COMM_WORLD, "data.nc", NF90_CLOBBER, MPI_INFO_NULL, file))
    call check(nf90mpi_def_dim(file, "x", 25_MPI_OFFSET_KIND, dimension))
    call check(nf90mpi_def_var(file, "v", NF90_INT, [dimension], variable))
    call check(nf90mpi_enddef(file))
    call check(nf90mpi_put_var_all(file, variable, values))
    call check(nfmpi_get_var_int_all(file, variable, values))
    call check(nf90mpi_close(file))
    call MPI_Finalize(error)
contains
    subroutine check(status)
        integer, intent(in) :: status

        if (status /= NF90_NOERR) error stop
    end subroutine
end program
