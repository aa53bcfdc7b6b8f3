! The same calls through each Fortran binding. Every rank writes 400 bytes to its file, and reads
! them back without blocking.
subroutine with_header()
  implicit none
  include 'mpif.h'
  integer :: file, request, error, values(100) = 7

  call MPI_File_open(MPI_COMM_WORLD, 'header', MPI_MODE_RDWR + MPI_MODE_CREATE, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_write_all(file, values, 100, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_iread_at(file, 0_MPI_OFFSET_KIND, values, 100, MPI_INTEGER, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
end subroutine

subroutine with_module()
  use mpi
  implicit none
  integer :: file, request, error, values(100) = 7

  call MPI_File_open(MPI_COMM_WORLD, 'module', MPI_MODE_RDWR + MPI_MODE_CREATE, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_write_all(file, values, 100, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_iread_at(file, 0_MPI_OFFSET_KIND, values, 100, MPI_INTEGER, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
end subroutine

program bindings
  use mpi_f08
  implicit none
  type(MPI_File) :: file
  type(MPI_Request) :: request
  integer :: values(100) = 7

  call MPI_Init()
  call with_header()
  call with_module()

  call MPI_File_open(MPI_COMM_WORLD, 'f08', MPI_MODE_RDWR + MPI_MODE_CREATE, MPI_INFO_NULL, file)
  call MPI_File_write_all(file, values, 100, MPI_INTEGER, MPI_STATUS_IGNORE)
  call MPI_File_iread_at(file, 0_MPI_OFFSET_KIND, values, 100, MPI_INTEGER, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_File_close(file)
  call MPI_Finalize()
end program
