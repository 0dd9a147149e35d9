! One mistake for each report, chosen by the first argument. On 2 ranks.
program mistakes
   use mpi_f08
   implicit none
   character(16) :: scene
   integer :: rank, number
   integer, pointer, volatile :: nowhere => null()
   real :: fraction

   call get_command_argument(1, scene)
   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Barrier(MPI_COMM_WORLD) ! profile
   select case (scene)
   case ("deadlock")
      call MPI_Recv(number, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! deadlock
   case ("error")
      call MPI_Send(rank, 1, MPI_INTEGER, 99, 0, MPI_COMM_WORLD) ! error
   case ("crash")
      nowhere = rank ! crash
   case ("check")
      if (rank == 0) call MPI_Send(rank, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD) ! check
      if (rank == 1) call MPI_Recv(fraction, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
   case default
   end select
   call MPI_Finalize()
end program mistakes
