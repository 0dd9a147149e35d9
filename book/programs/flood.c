// Rank 0 starts 100 sends before rank 1 posts any receive. How many of them complete?
#include <mpi.h>
#include <stdio.h>

enum { MESSAGES = 100, BYTES = 1000 };
static char data[BYTES];

int main(int argc, char **argv) {
    int rank, done, which[MESSAGES];
    MPI_Request sends[MESSAGES];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    for (int i = 0; rank == 0 && i < MESSAGES; i++)
        MPI_Isend(data, BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &sends[i]);
    MPI_Barrier(MPI_COMM_WORLD); // Whatever can leave rank 0 does so in here.
    if (rank == 0) {
        MPI_Testsome(MESSAGES, sends, &done, which, MPI_STATUSES_IGNORE);
        printf("%d of %d sends completed with no receive\n", done, MESSAGES);
    }
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0) MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; rank == 1 && i < MESSAGES; i++)
        MPI_Recv(data, BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    MPI_Finalize();
    return 0;
}
