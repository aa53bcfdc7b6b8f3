! Phases and epochs for Fortran. Compile this file with the program, since every compiler has a
! module format of its own, and link with -liotree. `status` gets 0, or an error of iotree.h.
module iotree
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char
  implicit none
  private
  public :: iotree_phase_begin, iotree_phase_end, iotree_epoch_begin, iotree_epoch_end

  abstract interface
    integer(c_int) function begin_in_c(name) bind(c)
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function end_in_c() bind(c)
      import :: c_int
    end function
  end interface

  procedure(begin_in_c), bind(c, name='iotree_phase_begin') :: phase_begin
  procedure(end_in_c), bind(c, name='iotree_phase_end') :: phase_end
  procedure(begin_in_c), bind(c, name='iotree_epoch_begin') :: epoch_begin
  procedure(end_in_c), bind(c, name='iotree_epoch_end') :: epoch_end

contains

  subroutine iotree_phase_begin(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = phase_begin(trim(name)//c_null_char)
    if (present(status)) status = outcome
  end subroutine

  subroutine iotree_phase_end(status)
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = phase_end()
    if (present(status)) status = outcome
  end subroutine

  subroutine iotree_epoch_begin(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = epoch_begin(trim(name)//c_null_char)
    if (present(status)) status = outcome
  end subroutine

  subroutine iotree_epoch_end(status)
    integer, intent(out), optional :: status
    integer :: outcome

    outcome = epoch_end()
    if (present(status)) status = outcome
  end subroutine
end module
