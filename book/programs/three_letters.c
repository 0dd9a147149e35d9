// Rank 0 sends three letters. Rank 1 asks for the second one first.
#include <mpi.h>
#include <stdio.h>

static void receive(int tag) {
    char letter;
    MPI_Status status;
    MPI_Recv(&letter, 1, MPI_CHAR, 0, tag, MPI_COMM_WORLD, &status);
    printf("got %c, which has tag %d\n", letter, status.MPI_TAG);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 0) {
        MPI_Send("A", 1, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
        MPI_Send("B", 1, MPI_CHAR, 1, 2, MPI_COMM_WORLD);
        MPI_Send("C", 1, MPI_CHAR, 1, 3, MPI_COMM_WORLD);
    } else if (rank == 1) {
        receive(2);
        receive(MPI_ANY_TAG);
        receive(MPI_ANY_TAG);
    }

    MPI_Finalize();
    return 0;
}
