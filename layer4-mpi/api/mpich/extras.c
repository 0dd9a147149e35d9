/* What MPICH exports and the standard ABI does not. */
#include <stdio.h>
#include <string.h>

#include "lacks.h"
#include "translate.h"

/* Defines both names of a function whose body is one expression. */
#define DEFINE(name, parameters, result) \
    int P##name parameters { return result; } \
    PROFILED(name)

int MPIR_Dup_fn(MPI_Comm comm, int keyval, void *extra_state, void *value, void *copy, int *flag) {
    *(void **)copy = value;
    *flag = 1;
    return MPI_SUCCESS;
}

/* A status is the same five integers in each language. */
static int copy_status(const void *from, void *to) {
    if (!is_address(from) || !is_address(to))
        return MPI_ERR_ARG;
    memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}
DEFINE(MPI_Status_c2f, (const MPI_Status *from, MPI_Fint *to), copy_status(from, to));
DEFINE(MPI_Status_f2c, (const MPI_Fint *from, MPI_Status *to), copy_status(from, to));
DEFINE(MPI_Status_c2f08, (const MPI_Status *from, MPI_F08_status *to), copy_status(from, to));
DEFINE(MPI_Status_f082c, (const MPI_F08_status *from, MPI_Status *to), copy_status(from, to));
DEFINE(MPI_Status_f2f08, (const MPI_Fint *from, MPI_F08_status *to), copy_status(from, to));
DEFINE(MPI_Status_f082f, (const MPI_F08_status *from, MPI_Fint *to), copy_status(from, to));

/* Names that MPI 3.0 removed. */
static int upper_bound(MPI_Datatype type, MPI_Aint *ub) {
    MPI_Aint extent;
    int code = PMPI_Type_get_extent(type, ub, &extent);
    if (code == MPI_SUCCESS)
        *ub += extent;
    return code;
}
DEFINE(MPI_Type_ub, (MPI_Datatype type, MPI_Aint *ub), upper_bound(type, ub));
DEFINE(MPI_Type_lb, (MPI_Datatype type, MPI_Aint *lb), PMPI_Type_get_extent(type, lb, &(MPI_Aint){0}));
DEFINE(MPI_Type_extent, (MPI_Datatype type, MPI_Aint *extent),
       PMPI_Type_get_extent(type, &(MPI_Aint){0}, extent));
DEFINE(MPI_Address, (void *location, MPI_Aint *address), PMPI_Get_address(location, address));
DEFINE(MPI_Type_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype *made),
       PMPI_Type_create_hvector(count, length, stride, old, made));
DEFINE(MPI_Type_hindexed, (int count, int *lengths, MPI_Aint *places, MPI_Datatype old, MPI_Datatype *made),
       PMPI_Type_create_hindexed(count, lengths, places, old, made));
DEFINE(MPI_Type_struct, (int count, int *lengths, MPI_Aint *places, MPI_Datatype *old, MPI_Datatype *made),
       PMPI_Type_create_struct(count, lengths, places, old, made));
DEFINE(MPI_Errhandler_create, (MPI_Comm_errhandler_function *function, MPI_Errhandler *handler),
       PMPI_Comm_create_errhandler(function, handler));
DEFINE(MPI_Errhandler_get, (MPI_Comm comm, MPI_Errhandler *handler), PMPI_Comm_get_errhandler(comm, handler));
DEFINE(MPI_Errhandler_set, (MPI_Comm comm, MPI_Errhandler handler), PMPI_Comm_set_errhandler(comm, handler));

/* MPICH had these before the standard did. */
DEFINE(MPIX_Delete_error_class, (int errorclass), PMPI_Remove_error_class(errorclass));
DEFINE(MPIX_Delete_error_code, (int errorcode), PMPI_Remove_error_code(errorcode));
DEFINE(MPIX_Delete_error_string, (int errorcode), PMPI_Remove_error_string(errorcode));

/* Programs ask these before they pass a GPU's memory. */
DEFINE(MPIX_Query_cuda_support, (void), 0);
DEFINE(MPIX_Query_hip_support, (void), 0);
DEFINE(MPIX_Query_ze_support, (void), 0);
DEFINE(MPIX_GPU_query_support, (int kind, int *is_supported), (*is_supported = 0, MPI_SUCCESS));

/* The Fortran glue cannot see the library's, which is not among the program's symbols. */
void glass_next_call_is_fortran(int is_fortran) {
    ((void (*)(int))LOOK_UP("glass_next_call_is_fortran"))(is_fortran);
}

/* A function of lacking.txt was called. The error goes to `comm`'s handler, or where one on no object goes. */
int lack(const char *name, MPI_Comm comm, int *code) {
    char why[MPI_MAX_ERROR_STRING];
    int has_begun, has_ended;
    snprintf(why, sizeof why, LACKS("%s"), name);
    PMPI_Initialized(&has_begun);
    PMPI_Finalized(&has_ended);
    if (!has_begun || has_ended)
        give_up("%s", why);
    int known = __atomic_load_n(code, __ATOMIC_ACQUIRE);
    if (!known) {
        PMPI_Add_error_code(MPI_ERR_UNSUPPORTED_OPERATION, &known);
        PMPI_Add_error_string(known, why);
        __atomic_store_n(code, known, __ATOMIC_RELEASE);
    }
    if (comm == MPI_COMM_NULL) {
        MPI_Errhandler handler;
        PMPI_Comm_get_errhandler(MPI_COMM_SELF, &handler);
        comm = handler == MPI_ERRORS_ARE_FATAL ? MPI_COMM_WORLD : MPI_COMM_SELF;
        PMPI_Errhandler_free(&handler);
    }
    PMPI_Comm_call_errhandler(comm, known);
    return known;
}
