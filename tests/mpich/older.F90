! mpif.h, or with MODULE `use mpi`: sentinels, statuses, strings, callbacks and attributes.
program older
#ifdef MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, total, got, op, key, copy, length, which, e
  integer :: requests(2), status(MPI_STATUS_SIZE)
  integer(MPI_ADDRESS_KIND) :: value
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  logical :: found
  external add_and_one

  call MPI_Init(e)
  call MPI_Get_library_version(version, length, e)
  if (version(1:9) /= "Glass MPI" .or. length /= len_trim(version)) error stop 1
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)

  call MPI_Op_create(add_and_one, .true., op, e)
  total = 10
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, op, MPI_COMM_WORLD, e)
  if (total /= 21) error stop 2

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), e)
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 7, MPI_COMM_WORLD, e)
  call MPI_Waitany(2, requests, which, status, e)
  call MPI_Get_count(status, MPI_INTEGER, length, e)
  if (any([which, length, status(MPI_SOURCE), status(MPI_TAG), got] /= [2, 1, 1 - rank, 7, 1 - rank])) error stop 3
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  if (any(MPI_STATUSES_IGNORE /= 0)) error stop 4

  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, e)
  if (.not. found .or. value < 32767 .or. value > huge(0)) error stop 5
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, found, e)
  if (.not. found .or. value /= MPI_ANY_SOURCE) error stop 6
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, value, e)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 2_MPI_ADDRESS_KIND**40, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
  call MPI_Comm_get_attr(copy, key, value, found, e)
  if (.not. found .or. value /= 2_MPI_ADDRESS_KIND**40) error stop 7

  call MPI_Finalize(e)
  print "(a)", "done"
end program older

subroutine add_and_one(from, into, count, datatype)
  implicit none
  include 'mpif.h'
  integer :: count, datatype, from(count), into(count)
  if (datatype /= MPI_INTEGER) error stop 8
  into = into + from + 1
end subroutine add_and_one
