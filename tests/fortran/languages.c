// The C half of languages.f90.
#include <mpi.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
    barriers++;
    return PMPI_Barrier(comm);
}

int barriers_seen(void) { return barriers; }

MPI_Aint read_in_c(MPI_Fint comm, int keyval) {
    MPI_Aint *value;
    int found;
    MPI_Comm_get_attr(MPI_Comm_f2c(comm), keyval, &value, &found);
    return found ? *value : 0;
}

static int share(MPI_Comm comm, int keyval, void *state, void *original, void *copy, int *flag) {
    (void)comm, (void)keyval, (void)state;
    *(void **)copy = original;
    *flag = 1;
    return MPI_SUCCESS;
}

MPI_Aint set_in_c(int *keyval) {
    MPI_Comm_create_keyval(share, MPI_COMM_NULL_DELETE_FN, keyval, 0);
    MPI_Comm_set_attr(MPI_COMM_WORLD, *keyval, &barriers);
    return (MPI_Aint)&barriers;
}

int tag_in_c(const MPI_F08_status *from) {
    MPI_Status status;
    if (from == MPI_F08_STATUS_IGNORE) return -1;
    MPI_Status_f082c(from, &status);
    return status.MPI_TAG;
}
