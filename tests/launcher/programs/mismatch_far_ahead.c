// Rank 3 expects a long broadcast, and polls. The others get through it and many more, free the
// communicator, and are in MPI_Finalize by the time that they are asked.
#include <mpi.h>
#include <unistd.h>

static char data[1000000];

int main(int argc, char **argv) {
    int me;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &me);
    for (int call = 0; call < 100; call++) {
        MPI_Ibcast(data, me == 3 && call == 8 ? (int)sizeof data : call, MPI_CHAR, 0, comm, &request);
        for (int done = 0; !done; usleep(500))
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
