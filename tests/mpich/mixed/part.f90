subroutine part() bind(c)
  implicit none
  include 'mpif.h'
  integer :: ranks, ierror
  call MPI_Allreduce(1, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  print *, ranks
end subroutine part
