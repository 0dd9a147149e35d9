// Rank 0 starts a large send, and makes no MPI call for two seconds. Does the message move?
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char data[1 << 20];

int main(int argc, char **argv) {
    int rank;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 0) {
        MPI_Isend(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
        sleep(2); // Stands for a computation.
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        double start = MPI_Wtime();
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("it came %s rank 0 computed\n", MPI_Wtime() - start < 1 ? "while" : "only after");
    }

    MPI_Finalize();
    return 0;
}
