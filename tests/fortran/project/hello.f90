module greetings
   implicit none
   character(*), parameter :: words = " ranks of Fortran"
end module greetings

program hello
   use greetings
   use mpi_f08
   implicit none
   integer :: rank, ranks
   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Allreduce(1, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
   if (rank == 0) print "(i0, a)", ranks, words
   call MPI_Finalize()
end program hello
