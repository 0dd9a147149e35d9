! `use mpi_f08`: sentinels, operators, array sections and files. An argument asks for a mistake.
program modern
  use mpi_f08
  implicit none
  integer :: rank, total, count, i, out(3)
  integer, asynchronous :: table(2, 3)
  character(8) :: mistake
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  type(MPI_File) :: file

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call get_command_argument(1, mistake)
  if (mistake == "hang") call MPI_Recv(total, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, status)
  if (mistake == "revoke") call MPIX_Comm_revoke(MPI_COMM_WORLD, i)

  total = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (total /= 3) error stop 1

  table = 0
  out = [(10 * rank + i, i = 1, 3)]
  call MPI_Irecv(table(2, :), 3, MPI_INTEGER, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, request)
  call MPI_Send(out, 3_MPI_COUNT_KIND, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD)
  call MPI_Wait(request, status)
  call MPI_Get_count(status, MPI_INTEGER, count)
  if (request /= MPI_REQUEST_NULL .or. status%MPI_SOURCE /= 1 - rank .or. count /= 3) error stop 2
  if (any(table(1, :) /= 0) .or. any(table(2, :) /= [(10 * (1 - rank) + i, i = 1, 3)])) error stop 3

  call MPI_File_open(MPI_COMM_WORLD, "data  ", MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
  call MPI_File_write_at_all(file, 4_MPI_OFFSET_KIND * rank, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
  call MPI_File_close(file)
  inquire (file="data", size=count)
  if (.not. file == MPI_FILE_NULL .or. count /= 8) error stop 4

  call MPI_Finalize()
  print "(a)", "done"
end program modern
