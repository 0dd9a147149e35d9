! mpi_f08 beside the C of languages.c: attributes, statuses, a tool, callbacks and large counts. On 2 ranks.
module callbacks
   use, intrinsic :: iso_c_binding
   use mpi_f08
   implicit none
   integer :: heard = 0
contains
   subroutine add_state(comm, keyval, state, original, copy, flag, ierror)
      type(MPI_Comm) :: comm
      integer :: keyval, ierror
      integer(MPI_ADDRESS_KIND) :: state, original, copy
      logical :: flag
      copy = original + state
      flag = comm == MPI_COMM_WORLD .and. keyval /= MPI_KEYVAL_INVALID
      ierror = MPI_SUCCESS
   end subroutine add_state

   subroutine hear(comm, code)
      type(MPI_Comm) :: comm
      integer :: code
      if (comm == MPI_COMM_WORLD) call MPI_Error_class(code, heard)
   end subroutine hear

   subroutine multiply(from, to, n, datatype)
      type(c_ptr), value :: from, to
      integer(MPI_COUNT_KIND) :: n
      type(MPI_Datatype) :: datatype
      integer, pointer :: left(:), right(:)
      call c_f_pointer(from, left, [n])
      call c_f_pointer(to, right, [n])
      if (datatype == MPI_INTEGER) right = left*right
   end subroutine multiply
end module callbacks

program languages
   use callbacks
   implicit none
   interface
      integer(c_intptr_t) function read_in_c(comm, keyval) bind(c)
         import
         implicit none
         integer(c_int), value :: comm, keyval
      end function read_in_c
      integer(c_intptr_t) function set_in_c(keyval) bind(c)
         import
         implicit none
         integer(c_int), intent(out) :: keyval
      end function set_in_c
      integer(c_int) function tag_in_c(status) bind(c)
         import
         implicit none
         type(MPI_Status), intent(in) :: status
      end function tag_in_c
      integer(c_int) function barriers_seen() bind(c)
         import
         implicit none
      end function barriers_seen
   end interface
   integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
   integer(MPI_COUNT_KIND), parameter :: one = 1, many = 3*2_MPI_COUNT_KIND**30
   integer(MPI_ADDRESS_KIND) :: value, address
   integer(MPI_COUNT_KIND) :: bytes
   integer :: rank, own_key, c_key, number, ierror, integers(MPI_STATUS_SIZE)
   logical :: found
   type(MPI_Comm) :: copy
   type(MPI_Errhandler) :: handler
   type(MPI_Op) :: op
   type(MPI_Datatype) :: datatype
   type(MPI_Status) :: status
   type(c_ptr) :: detached

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)

   call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, own_key, 5_MPI_ADDRESS_KIND)
   call MPI_Comm_set_attr(MPI_COMM_WORLD, own_key, wide)
   address = set_in_c(c_key)
   call MPI_Comm_get_attr(MPI_COMM_WORLD, c_key, value, found)
   if (.not. found .or. value /= address) error stop "Fortran sees C's attribute as an address"
   call MPI_Comm_set_attr(MPI_COMM_WORLD, c_key, -wide)
   call MPI_Comm_dup(MPI_COMM_WORLD, copy)
   call MPI_Comm_delete_attr(MPI_COMM_WORLD, c_key)
   if (read_in_c(copy%MPI_VAL, own_key) /= wide + 5) error stop "C sees Fortran's copy by address"
   if (read_in_c(copy%MPI_VAL, c_key) /= -wide) error stop "C's callback copies Fortran's value"
   call MPI_Comm_free(copy)

   call MPI_Sendrecv(rank, one, MPI_INTEGER, 1 - rank, 9, number, one, MPI_INTEGER, 1 - rank, MPI_ANY_TAG, &
                     MPI_COMM_WORLD, status)
   call MPI_Status_f082f(status, integers)
   if (integers(MPI_TAG) /= 9 .or. number /= 1 - rank) error stop "a status as integers"
   integers(MPI_TAG) = 10
   call MPI_Status_f2f08(integers, status)
   if (tag_in_c(status) /= 10 .or. tag_in_c(MPI_STATUS_IGNORE) /= -1) error stop "a status in C"

   call MPI_Barrier(MPI_COMM_WORLD)
   call PMPI_Barrier(MPI_COMM_WORLD)
   if (barriers_seen() /= 1) error stop "a tool in C sees MPI_Barrier and not PMPI_Barrier"

   call MPI_Op_create_c(multiply, .true., op)
   call MPI_Allreduce(rank + 2, number, one, MPI_INTEGER, op, MPI_COMM_WORLD)
   if (number /= 6) error stop "an operator with a large count"
   call MPI_Op_free(op)
   call MPI_Type_contiguous(many, MPI_INTEGER, datatype)
   call MPI_Type_size(datatype, bytes)
   if (bytes /= 4*many) error stop "a large count"
   call MPI_Type_free(datatype)

   call MPI_Sizeof([(0.0_c_double, 0.0_c_double)], number)
   call MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, number, datatype)
   if (datatype /= MPI_COMPLEX16) error stop "MPI_Sizeof"
   call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
   call MPI_Buffer_detach(detached, number)
   if (transfer(detached, address) /= loc(MPI_BUFFER_AUTOMATIC)) error stop "MPI_BUFFER_AUTOMATIC"

   call MPI_Comm_create_errhandler(hear, handler)
   call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)
   call MPI_Send(rank, 1, MPI_INTEGER, dest=99, tag=0, comm=MPI_COMM_WORLD, ierror=ierror)
   if (heard /= MPI_ERR_RANK .or. ierror == MPI_SUCCESS) error stop "an error handler"
   call MPI_Errhandler_free(handler)
   call MPI_Finalize()
end program languages
