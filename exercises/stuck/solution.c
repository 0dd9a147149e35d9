// Ranks in a ring swap rows with their neighbours. The argument is the length of a row.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// MPI_Send may wait for its receive, and above the eager limit it does. If every rank sends first,
// no rank ever gets to receive. With the receives posted beforehand, each send finds its match.
// Two calls of MPI_Sendrecv would do as well.
static void swap_rows(int *mine, int *above, int *below, int length, int up, int down) {
    MPI_Request requests[2];
    MPI_Irecv(below, length, MPI_INT, down, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(above, length, MPI_INT, up, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(mine, length, MPI_INT, up, 0, MPI_COMM_WORLD);
    MPI_Send(mine, length, MPI_INT, down, 1, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size, wrong = 0, length = argc > 1 ? atoi(argv[1]) : 100;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int up = (rank + size - 1) % size, down = (rank + 1) % size;
    int *mine = calloc(3 * (size_t)length, sizeof(int));
    int *above = mine + length, *below = above + length;

    for (int i = 0; i < length; i++) mine[i] = rank + i;
    swap_rows(mine, above, below, length, up, down);
    for (int i = 0; i < length; i++) wrong += (above[i] != up + i) + (below[i] != down + i);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("a ring of %d: %d numbers are wrong\n", size, wrong);
    free(mine);
    MPI_Finalize();
}
