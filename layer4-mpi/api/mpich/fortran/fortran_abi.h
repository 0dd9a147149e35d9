/* All that the Fortran glue knows of one ABI. This is MPICH's. */
#include <stdint.h>

#include "../sentinels.h"

/* Only a file's handle is not an integer already. */
#define F2C(stem, number) __builtin_choose_expr(IS_FILE(stem), PMPI_File_fromint(number), (number))
#define C2F(stem, handle) PMPI_##stem##_toint(handle)
#define IS_FILE(stem) __builtin_types_compatible_p(__typeof__(PMPI_##stem##_fromint(0)), MPI_File)

/* Fortran's number for a predefined key is one more than C's, which is odd. */
static inline int C_KEYVAL(int number) {
    int is_predefined = (number > MPI_TAG_UB && number <= MPI_APPNUM + 1) ||
                        (number > MPI_WIN_BASE && number <= MPI_WIN_MODEL + 1);
    return is_predefined && number % 2 == 0 ? number - 1 : number;
}

#define IS(p, older, f08) ((const void *)(p) == &(older) || (const void *)(p) == &(f08))
#define IS_BOTTOM(p) IS(p, mpipriv1_.bottom, MPIR_F08_MPI_BOTTOM)
#define IS_IN_PLACE(p) IS(p, mpipriv1_.in_place, MPIR_F08_MPI_IN_PLACE)
#define IS_BUFFER_AUTOMATIC(p) IS(p, mpifcmba_, F08(buffer_automatic))
#define IS_STATUS_IGNORE(p) \
    (IS(p, mpipriv1_.status_ignore, MPIR_F08_MPI_STATUS_IGNORE_OBJ) || \
     IS(p, mpipriv2_.statuses_ignore, MPIR_F08_MPI_STATUSES_IGNORE_OBJ))
#define IS_ERRCODES_IGNORE(p) IS(p, mpipriv2_.errcodes_ignore, F08(errcodes_ignore))
#define IS_ARGV_NULL(p) IS(p, mpiprivc_.argv_null, F08(argv_null))
#define IS_ARGVS_NULL(p) IS(p, mpiprivc_.argvs_null, F08(argvs_null))
#define IS_UNWEIGHTED(p) IS(p, mpifcmb5_, F08(unweighted))
#define IS_WEIGHTS_EMPTY(p) IS(p, mpifcmb9_, F08(weights_empty))
#define FORTRAN_BUFFER_AUTOMATIC ((void *)&F08(buffer_automatic))
