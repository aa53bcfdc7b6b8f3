! Epochs for Fortran. Compile this file with the program, since every compiler has a module format
! of its own, and link with -liotree. `status` gets 0, or an error of iotree.h.
module iotree
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char
  implicit none
  private
  public :: iotree_epoch_begin, iotree_epoch_end

  interface
    integer(c_int) function begin_in_c(name) bind(c, name='iotree_epoch_begin')
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function end_in_c() bind(c, name='iotree_epoch_end')
      import :: c_int
    end function
  end interface

contains

  subroutine iotree_epoch_begin(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = begin_in_c(trim(name)//c_null_char)
    if (present(status)) status = outcome
  end subroutine

  subroutine iotree_epoch_end(status)
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = end_in_c()
    if (present(status)) status = outcome
  end subroutine
end module
