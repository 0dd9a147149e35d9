// What MPICH has beyond the standard. With an argument, a function that we lack is fatal.
#include <string.h>

#include "../programs/check.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    CHECK_EQ(MPIX_Query_cuda_support(), 0);

    MPI_Aint lb, extent;
    MPI_Datatype padded, types[] = {MPI_LB, MPI_INT, MPI_UB};
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 12}, types, &padded);
    MPI_Type_get_extent(padded, &lb, &extent);
    CHECK(lb == -4 && extent == 16);

    // More handles than the translation remembers.
    enum { MANY = 40000 };
    static MPI_Request requests[MANY];
    static MPI_Status statuses[MANY];
    for (int i = 0; i < MANY; i++) MPI_Recv_init(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, &requests[i]);
    MPI_Startall(MANY, requests);
    MPI_Waitall(MANY, requests, statuses);
    for (int i = 0; i < MANY; i++) {
        CHECK_EQ(statuses[i].MPI_SOURCE, MPI_PROC_NULL);
        MPI_Request_free(&requests[i]);
        CHECK_EQ(requests[i], MPI_REQUEST_NULL);
    }

    if (argc == 1) MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    char why[MPI_MAX_ERROR_STRING];
    int length, code = MPIX_Comm_revoke(MPI_COMM_WORLD);
    CHECK_CLASS(code, MPI_ERR_UNSUPPORTED_OPERATION);
    MPI_Error_string(code, why, &length);
    CHECK(strstr(why, "MPIX_Comm_revoke"));
    puts("done");
    return MPI_Finalize();
}
