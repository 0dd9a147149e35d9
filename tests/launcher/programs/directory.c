// Rank 0 publishes a name, and rank 1 finds it until it is withdrawn.
#include "../../programs/check.h"
#include <string.h>

int main(int argc, char **argv) {
    int rank;
    char port[MPI_MAX_PORT_NAME];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Publish_name("a service", MPI_INFO_NULL, "a port");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Lookup_name("a service", MPI_INFO_NULL, port);
    CHECK(strcmp(port, "a port") == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Unpublish_name("a service", MPI_INFO_NULL, "a port");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Lookup_name("a service", MPI_INFO_NULL, port) != MPI_SUCCESS);
    MPI_Finalize();
    return 0;
}
