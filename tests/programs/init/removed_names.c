// A program written for MPI 1, or that converts handles for Fortran, still compiles and works.
// ranks: 1
#include "../check.h"

static int errors;
static MPI_Handler_function count_error;

static void count_error(MPI_Comm *comm, int *code, ...) {
    errors += *comm == MPI_COMM_WORLD && *code == MPI_ERR_IO;
}

int main(void) {
    MPI_Init(NULL, NULL);
    int data[3], lengths[2] = {1, 1};
    MPI_Aint places[2], lower, extent;
    MPI_Address(&data[0], &places[0]);
    MPI_Address(&data[2], &places[1]);
    MPI_Datatype types[3];
    MPI_Type_hvector(2, 1, places[1] - places[0], MPI_INT, &types[0]);
    MPI_Type_hindexed(2, lengths, places, MPI_INT, &types[1]);
    MPI_Type_struct(2, lengths, places, ((MPI_Datatype[]){MPI_INT, MPI_INT}), &types[2]);
    for (int i = 0; i < 3; i++) {
        MPI_Type_get_extent(types[i], &lower, &extent);
        CHECK_EQ(extent, sizeof data);
        MPI_Type_free(&types[i]);
    }

    MPI_Errhandler made, got;
    MPI_Errhandler_create(count_error, &made);
    MPI_Errhandler_set(MPI_COMM_WORLD, made);
    MPI_Errhandler_get(MPI_COMM_WORLD, &got);
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_IO);
    CHECK(got == made && errors == 1);

    MPI_Fint number = MPI_Errhandler_c2f(made);
    CHECK(number == MPI_Errhandler_toint(made) && PMPI_Errhandler_f2c(number) == made);
    MPI_Finalize();
}
