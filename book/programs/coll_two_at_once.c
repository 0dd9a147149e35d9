// Two collectives are in flight together, and odd ranks wait for them in the other order.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, sum, largest;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[0]);
    MPI_Iallreduce(&rank, &largest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &requests[1]);

    MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);

    if (rank == 0) printf("sum %d, largest %d\n", sum, largest);
    MPI_Finalize();
    return 0;
}
