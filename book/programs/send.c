// Rank 0 sends three integers to rank 1.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 0) {
        int numbers[3] = {17, 34, 51};
        MPI_Send(numbers, 3, MPI_INT, 1, 7, MPI_COMM_WORLD);
    } else if (rank == 1) {
        int got[3] = {0, 0, 0};
        MPI_Recv(got, 3, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("rank 1 got %d %d %d\n", got[0], got[1], got[2]);
    }

    MPI_Finalize();
    return 0;
}
