! A program in the oldest style: mpif.h, fixed form, and buffers of
! several types. It replaces MPI_SEND, as a tool would. On 2 ranks.
      program old
      implicit none
      include 'mpif.h'
      external larger
      integer rank, ierror, op, value, sends, which, info, length
      integer status(MPI_STATUS_SIZE), requests(2), pair, extent
      double precision x
      character*12 text
      logical found
      common /tool/ sends

      sends = 0
      call MPI_INIT(ierror)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierror)
      requests(1) = MPI_REQUEST_NULL
      call MPI_IRECV(x, 1, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 5,
     &   MPI_COMM_WORLD, requests(2), ierror)
      call MPI_SEND(2.5d0, 1, MPI_DOUBLE_PRECISION, 1 - rank, 5,
     &   MPI_COMM_WORLD, ierror)
      call MPI_SEND(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 5,
     &   MPI_COMM_WORLD, ierror)
      call MPI_WAITANY(2, requests, which, status, ierror)
      if (which .ne. 2 .or. nint(2*x) .ne. 5 .or. sends .ne. 2) stop 1
      if (status(MPI_SOURCE) .ne. 1 - rank) stop 2
      if (requests(2) .ne. MPI_REQUEST_NULL) stop 3

      call MPI_OP_CREATE(larger, .true., op, ierror)
      value = 10 + rank
      call MPI_ALLREDUCE(MPI_IN_PLACE, value, 1, MPI_INTEGER, op,
     &   MPI_COMM_WORLD, ierror)
      if (value .ne. 11) stop 4
      call MPI_OP_FREE(op, ierror)

      call MPI_INFO_CREATE(info, ierror)
      call MPI_INFO_SET(info, ' key  ', '  a value ', ierror)
      text = 'xxxxxxxxxxxx'
      length = len(text)
      call MPI_INFO_GET_STRING(info, 'key', length, text, found, ierror)
      if (.not. found .or. length .ne. 7 .or. text .ne. 'a value')
     &   stop 5
      call MPI_INFO_FREE(info, ierror)

      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, found,
     &   ierror)
      if (.not. found .or. value .ne. huge(value)) stop 6
      call MPI_TYPE_HVECTOR(2, 1, 12, MPI_INTEGER, pair, ierror)
      call MPI_TYPE_EXTENT(pair, extent, ierror)
      if (extent .ne. 16 .or. MPI_WTICK() .le. 0) stop 7
      call MPI_TYPE_FREE(pair, ierror)
      call MPI_FINALIZE(ierror)
      end

      subroutine larger(from, to, n, datatype)
      implicit none
      include 'mpif.h'
      integer n, from(n), to(n), datatype
      if (datatype .ne. MPI_INTEGER) stop 8
      to = max(from, to)
      end

      subroutine MPI_SEND(buf, n, datatype, dest, tag, comm, ierror)
      implicit none
      integer buf(*), n, datatype, dest, tag, comm, ierror, sends
      common /tool/ sends
      sends = sends + 1
      call PMPI_SEND(buf, n, datatype, dest, tag, comm, ierror)
      end
