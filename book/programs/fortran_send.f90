! Rank 0 sends every other element of an array to rank 1.
program fortran_send
  use mpi_f08
  implicit none
  integer :: me, numbers(6) = [10, 20, 30, 40, 50, 60], got(3)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  if (me == 0) then
    call MPI_Send(numbers(1:6:2), 3, MPI_INTEGER, 1, 7, MPI_COMM_WORLD)
  else if (me == 1) then
    call MPI_Recv(got, 3, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print "(a, 3i3)", "rank 1 got", got
  end if
  call MPI_Finalize()
end program fortran_send
