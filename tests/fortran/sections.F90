! Array sections in calls that keep their buffers. Each call must act as it would on a contiguous copy.
! It is compiled once with each module, and runs on 2 ranks.
program sections
   use, intrinsic :: iso_fortran_env, only: int64, real64
#ifdef F08
   use mpi_f08
#else
   use mpi
#endif
   implicit none
   integer, parameter :: n = 6
   integer, target, asynchronous :: a(n, n, n), b(n, n, n)
   integer :: rank, other, ierror, round
   integer(int64) :: seed = 1
#ifdef F08
   type(MPI_Request) :: requests(2)
   type(MPI_Datatype) :: datatype
   type(MPI_Win) :: win
#else
   integer :: requests(2), datatype, win
#endif

   call MPI_Init(ierror)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
   other = 1 - rank
   call check(MPI_SUBARRAYS_SUPPORTED, "MPI_SUBARRAYS_SUPPORTED")
   do round = 1, 300
      call random_exchange()
   end do
   call collectives()
   call one_sided()
   call partitioned()
   call components()
   call refusals()
   call MPI_Finalize(ierror)

contains

   subroutine check(holds, what)
      logical, intent(in) :: holds
      character(*), intent(in) :: what
      if (holds) return
      print *, "wrong: ", what, ", in round ", round
      call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
   end subroutine check

   ! Both ranks draw the same numbers.
   integer function draw(low, high)
      integer, intent(in) :: low, high
      seed = mod(seed*48271, 2147483647_int64)
      draw = low + int(mod(seed, int(high - low + 1, int64)))
   end function draw

   subroutine fill()
      integer :: i
      a = reshape([(1000*rank + i, i=1, n**3)], shape(a))
      b = -1
   end subroutine fill

   subroutine random_exchange()
      integer, pointer, asynchronous :: from(:, :, :), to(:, :, :)
      integer, allocatable :: sent(:), expected(:)
      integer :: first(3), last(3), step(3), d, reach, count
      do d = 1, 3
         first(d) = draw(1, n)
         last(d) = draw(1, n)
         step(d) = sign(draw(1, 2), last(d) - first(d))
         if (draw(1, 3) > 1) cycle
         first(d) = 1
         last(d) = n
         step(d) = 1
      end do
      call fill()
      from => a(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3))
      to => b(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3))
      reach = draw(1, 3)
      if (reach == 1) call MPI_Type_dup(MPI_INTEGER, datatype, ierror)
      if (reach == 2) call MPI_Type_dup(MPI_2INTEGER, datatype, ierror)
      if (reach == 3) call MPI_Type_indexed(2, [1, 1], [2, 0], MPI_INTEGER, datatype, ierror)
      call MPI_Type_commit(datatype, ierror)
      count = draw(0, size(from)/reach)

      sent = pack(from, .true.)
      expected = pack(to, .true.)
      call MPI_Sendrecv(sent, count, datatype, other, 0, expected, count, datatype, other, 0, &
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
      if (mod(round, 4) == 0) then
         call MPI_Sendrecv(from, count, datatype, other, 0, to, count, datatype, other, 0, &
                           MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
      else
         call MPI_Irecv(to, count, datatype, other, 0, MPI_COMM_WORLD, requests(1), ierror)
         call MPI_Barrier(MPI_COMM_WORLD, ierror)
         call MPI_Isend(from, count, datatype, other, 0, MPI_COMM_WORLD, requests(2), ierror)
         call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
      end if
      call check(all(pack(to, .true.) == expected), "the section's elements")
      to = -1
      call check(all(b == -1), "the gaps")
      call MPI_Type_free(datatype, ierror)
   end subroutine random_exchange

   subroutine collectives()
      integer :: which, pass
      logical :: is_done
      call fill()
      call MPI_Iallreduce(a(1, :, 1), b(2, 2, :), n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(1), ierror)
      call MPI_Iallgather(a(1:5:2, 1, 1), 3, MPI_INTEGER, b(3, :, 3), 3, MPI_INTEGER, MPI_COMM_WORLD, &
                          requests(2), ierror)
      call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, ierror)
      is_done = .false.
      do while (.not. is_done)
         call MPI_Request_get_status(requests(3 - which), is_done, MPI_STATUS_IGNORE, ierror)
      end do
      call check(all(b(2, 2, :) == 1000 + 2*mod(a(1, :, 1), 1000)), "MPI_Iallreduce")
      call check(all(b(3, :, 3) == [1, 3, 5, 1001, 1003, 1005]), "MPI_Iallgather")
      call check(count(b /= -1) == 2*n, "the gaps of a collective")
      call MPI_Wait(requests(3 - which), MPI_STATUS_IGNORE, ierror)

      call MPI_Allreduce_init(MPI_IN_PLACE, a(1, 1, :), n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, &
                              MPI_INFO_NULL, requests(1), ierror)
      do pass = 1, 3
         a(1, 1, :) = pass + rank
         call MPI_Start(requests(1), ierror)
         call MPI_Wait(requests(1), MPI_STATUS_IGNORE, ierror)
         call check(all(a(1, 1, :) == 2*pass + 1), "a persistent collective")
      end do
      a(1, 1, :) = 0
      call MPI_Request_free(requests(1), ierror)
      call check(all(a(1, 1, :) == 0), "freeing an inactive request")
   end subroutine collectives

   subroutine one_sided()
      integer, asynchronous :: exposed(n)
      integer(MPI_ADDRESS_KIND), parameter :: bytes = 4*n, start = 0
      call fill()
      exposed = 1
      call MPI_Win_create(exposed, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierror)
      call MPI_Win_fence(0, win, ierror)
      call MPI_Get_accumulate(a(1, :, 1), n, MPI_INTEGER, b(1, 1, n:1:-1), n, MPI_INTEGER, other, start, &
                              n, MPI_INTEGER, MPI_SUM, win, ierror)
      call MPI_Win_fence(0, win, ierror)
      call check(all(exposed == a(1, :, 1) + 1000*(other - rank) + 1), "the target of MPI_Get_accumulate")
      call check(all(b(1, 1, :) == 1) .and. count(b /= -1) == n, "the result of MPI_Get_accumulate")
      call MPI_Win_free(win, ierror)
   end subroutine one_sided

   subroutine partitioned()
      integer(MPI_COUNT_KIND), parameter :: each = 6
      call fill()
      call MPI_Psend_init(a(1:5:2, :, 1), 3, each, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                          requests(1), ierror)
      call MPI_Precv_init(b(1:3, 1, :), 3, each, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                          requests(2), ierror)
      call MPI_Startall(2, requests, ierror)
      call MPI_Pready_range(0, 2, requests(1), ierror)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
      call check(all(b(1:3, 1, :) == a(1:5:2, :, 1) + 1000*(other - rank)), "partitions")
      call MPI_Request_free(requests(1), ierror)
      call MPI_Request_free(requests(2), ierror)
   end subroutine partitioned

   subroutine components()
      type :: particle
         integer :: id
         real(real64) :: mass
      end type particle
      type(particle), target, asynchronous :: particles(4)
      real(real64), pointer, asynchronous :: masses(:)
      character(5), asynchronous :: words(2)
      words = "-----"
      particles = particle(7, 0)
      masses => particles%mass
      call MPI_Irecv(masses, 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, requests(1), ierror)
      call MPI_Barrier(MPI_COMM_WORLD, ierror)
      call MPI_Send(real([1, 2, 3, 4], real64), 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, ierror)
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE, ierror)
      call check(all(nint(particles%mass) == [1, 2, 3, 4]) .and. all(particles%id == 7), "components")
#if !defined(__GFORTRAN__) || __GNUC__ >= 12
      particles = particle(7, 0)
      call MPI_Irecv(particles%mass, 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, requests(1), ierror)
      call MPI_Irecv(words(:) (2:3), 4, MPI_CHARACTER, other, 1, MPI_COMM_WORLD, requests(2), ierror)
      call MPI_Barrier(MPI_COMM_WORLD, ierror)
      call MPI_Send(real([5, 6, 7, 8], real64), 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, ierror)
      call MPI_Send("abcd", 4, MPI_CHARACTER, other, 1, MPI_COMM_WORLD, ierror)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
      call check(all(nint(particles%mass) == [5, 6, 7, 8]) .and. all(particles%id == 7), "components by name")
      call check(all(words == ["-ab--", "-cd--"]), "substrings")
#endif
   end subroutine components

   subroutine refusals()
      integer :: code, its_class, length
      character(MPI_MAX_ERROR_STRING) :: text
      integer(MPI_ADDRESS_KIND), parameter :: bytes = 4*n
      call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
      call MPI_Irecv(b(1, :, 1), n + 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), code)
      call MPI_Error_class(code, its_class, ierror)
      call MPI_Error_string(code, text, length, ierror)
      call check(its_class == MPI_ERR_BUFFER .and. index(text, "outside the array section") > 0, "too many")
#ifdef F08
      call MPI_Recv(b(1, :, 1), n + 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)
      call check(code /= MPI_SUCCESS, "too many for a blocking call")
#endif
      call MPI_Win_create(b(1, :, 1), bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, code)
      call MPI_Error_class(code, its_class, ierror)
      call check(its_class == MPI_ERR_BUFFER, "a window with gaps")
   end subroutine refusals
end program sections
