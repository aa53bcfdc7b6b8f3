! Fortran's stream and direct access, which have no record markers, and a unit left open at exit.
! expect: * stream POSIX_BYTES_WRITTEN+STDIO_BYTES_WRITTEN 4000 POSIX_MAX_BYTE_WRITTEN 3999
! expect: * stream POSIX_BYTES_READ+STDIO_BYTES_READ 4000
! expect: * direct POSIX_BYTES_WRITTEN+STDIO_BYTES_WRITTEN 8000 POSIX_MAX_BYTE_WRITTEN 399999
! expect: * direct POSIX_BYTES_READ+STDIO_BYTES_READ 4000 POSIX_MAX_BYTE_READ 399999
! expect: * out POSIX_BYTES_WRITTEN+STDIO_BYTES_WRITTEN 10
! expect: * unclosed POSIX_BYTES_WRITTEN+STDIO_BYTES_WRITTEN 20
! stdout: out
! size: stream 4000
! size: direct 400000
! size: unclosed 20
program fortran_access
  implicit none
  integer :: values(1000) = 7

  open (10, file='stream', access='stream')
  write (10) values
  close (10)
  values = 0
  open (10, file='stream', access='stream')
  read (10) values
  close (10)

  open (11, file='direct', access='direct', recl=4000)
  write (11, rec=1) values
  write (11, rec=100) values
  close (11)
  values = 0
  open (11, file='direct', access='direct', recl=4000)
  read (11, rec=100) values
  close (11)
  if (any(values /= 7)) error stop

  write (*, '(i9)') 1
  open (12, file='unclosed')
  write (12, '(i19)') 2
end program
