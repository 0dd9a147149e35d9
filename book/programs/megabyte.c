// Rank 0 sends rank 1 a message that is too large to go in one piece.
#include <mpi.h>
#include <stdio.h>

static char data[1 << 20];

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 0) {
        data[sizeof data - 1] = '!';
        MPI_Send(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("the last byte is %c\n", data[sizeof data - 1]);
    }

    MPI_Finalize();
    return 0;
}
