/* All that the glue knows of one ABI: how handles become integers, and where the sentinels are.
 * This is the standard ABI's. */
#include <mpi.h>

/* A predefined handle equals its integer, so only the others are looked up. */
#define FROM_INTEGER(stem, handle)                                                       \
    static inline handle stem##_from_integer(int number) {                               \
        return (unsigned)number < 4096 ? (handle)(intptr_t)number : PMPI_##stem##_fromint(number); \
    }
FROM_INTEGER(Comm, MPI_Comm)
FROM_INTEGER(Type, MPI_Datatype)
FROM_INTEGER(Op, MPI_Op)
FROM_INTEGER(Request, MPI_Request)
FROM_INTEGER(Message, MPI_Message)
FROM_INTEGER(Errhandler, MPI_Errhandler)
FROM_INTEGER(Group, MPI_Group)
FROM_INTEGER(Info, MPI_Info)
FROM_INTEGER(Session, MPI_Session)
FROM_INTEGER(File, MPI_File)
FROM_INTEGER(Win, MPI_Win)

#define F2C(stem, number) stem##_from_integer(number)
#define C2F(stem, handle) PMPI_##stem##_toint(handle)
#define C_KEYVAL(number) (number)

/* Fortran has no constant addresses, so each sentinel is a variable in a COMMON block of its own. */
extern int glass_mpi_bottom_[], glass_mpi_in_place_[], glass_mpi_buffer_automatic_[],
    glass_mpi_status_ignore_[], glass_mpi_statuses_ignore_[], glass_f08_mpi_status_ignore_[],
    glass_f08_mpi_statuses_ignore_[], glass_mpi_errcodes_ignore_[], glass_mpi_argv_null_[],
    glass_mpi_argvs_null_[], glass_mpi_unweighted_[], glass_mpi_weights_empty_[];

#define IS(p, block) ((const void *)(p) == glass_##block##_)
#define IS_BOTTOM(p) IS(p, mpi_bottom)
#define IS_IN_PLACE(p) IS(p, mpi_in_place)
#define IS_BUFFER_AUTOMATIC(p) IS(p, mpi_buffer_automatic)
#define IS_STATUS_IGNORE(p)                                                                   \
    (IS(p, mpi_status_ignore) || IS(p, mpi_statuses_ignore) || IS(p, f08_mpi_status_ignore) || \
     IS(p, f08_mpi_statuses_ignore))
#define IS_ERRCODES_IGNORE(p) IS(p, mpi_errcodes_ignore)
#define IS_ARGV_NULL(p) IS(p, mpi_argv_null)
#define IS_ARGVS_NULL(p) IS(p, mpi_argvs_null)
#define IS_UNWEIGHTED(p) IS(p, mpi_unweighted)
#define IS_WEIGHTS_EMPTY(p) IS(p, mpi_weights_empty)
#define FORTRAN_BUFFER_AUTOMATIC ((void *)glass_mpi_buffer_automatic_)
