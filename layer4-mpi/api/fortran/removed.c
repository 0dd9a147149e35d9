/* Calls that MPI 3.0 removed and older programs still make. Their addresses are default integers. */
#include "glue.h"

#define CALL(name, ...)                                                                    \
    void pmpi_##name##_(__VA_ARGS__);                                                      \
    void mpi_##name##_(__VA_ARGS__) __attribute__((weak, alias("pmpi_" #name "_"))); \
    void pmpi_##name##_(__VA_ARGS__)

/* The upper half is lost, but the difference of two nearby addresses is still right. */
CALL(address, void *location, int *address, int *ierror) {
    MPI_Aint wide = 0;
    *ierror = PMPI_Get_address(c_buffer(location), &wide);
    *address = (int)wide;
}

CALL(type_extent, int *datatype, int *extent, int *ierror) {
    MPI_Aint lower, wide = 0;
    *ierror = PMPI_Type_get_extent(F2C(Type, *datatype), &lower, &wide);
    *extent = wide;
}

CALL(type_lb, int *datatype, int *bound, int *ierror) {
    MPI_Aint lower = 0, extent;
    *ierror = PMPI_Type_get_extent(F2C(Type, *datatype), &lower, &extent);
    *bound = lower;
}

CALL(type_ub, int *datatype, int *bound, int *ierror) {
    MPI_Aint lower = 0, extent = 0;
    *ierror = PMPI_Type_get_extent(F2C(Type, *datatype), &lower, &extent);
    *bound = lower + extent;
}

void pmpi_type_create_hvector_(int *, int *, MPI_Aint *, int *, int *, int *);
void pmpi_type_create_hindexed_(int *, int *, MPI_Aint *, int *, int *, int *);
void pmpi_type_create_struct_(int *, int *, MPI_Aint *, int *, int *, int *);
void pmpi_comm_create_errhandler_(procedure, int *, int *);
void pmpi_comm_get_errhandler_(int *, int *, int *), pmpi_comm_set_errhandler_(int *, int *, int *);

static MPI_Aint *widened(int count, const int *narrow) {
    MPI_Aint *wide = allocate(count, sizeof *wide);
    for (int i = 0; i < count; i++) wide[i] = narrow[i];
    return wide;
}

CALL(type_hvector, int *count, int *length, int *stride, int *oldtype, int *newtype, int *ierror) {
    pmpi_type_create_hvector_(count, length, &(MPI_Aint){*stride}, oldtype, newtype, ierror);
}

CALL(type_hindexed, int *count, int *lengths, int *displacements, int *oldtype, int *newtype, int *ierror) {
    MPI_Aint *wide = widened(*count, displacements);
    pmpi_type_create_hindexed_(count, lengths, wide, oldtype, newtype, ierror);
    free(wide);
}

CALL(type_struct, int *count, int *lengths, int *displacements, int *types, int *newtype, int *ierror) {
    MPI_Aint *wide = widened(*count, displacements);
    pmpi_type_create_struct_(count, lengths, wide, types, newtype, ierror);
    free(wide);
}

CALL(errhandler_create, procedure function, int *errhandler, int *ierror) {
    pmpi_comm_create_errhandler_(function, errhandler, ierror);
}

CALL(errhandler_get, int *comm, int *errhandler, int *ierror) { pmpi_comm_get_errhandler_(comm, errhandler, ierror); }
CALL(errhandler_set, int *comm, int *errhandler, int *ierror) { pmpi_comm_set_errhandler_(comm, errhandler, ierror); }
