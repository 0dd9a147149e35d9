// Every rank sends to every other at once, from 1 int to 100,000, and checks what it gets.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    for (int count = 1; count <= 100000; count *= 10) {
        int *mine = malloc(sizeof(int) * count), *theirs = malloc(sizeof(int) * count * size);
        MPI_Request *requests = malloc(sizeof(MPI_Request) * 2 * size);
        for (int i = 0; i < count; i++) mine[i] = rank * count + i;
        for (int peer = 0; peer < size; peer++) {
            MPI_Irecv(theirs + peer * count, count, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[peer]);
            MPI_Isend(mine, count, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[size + peer]);
        }
        MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count * size; i++) wrong += theirs[i] != i;
        free(mine), free(theirs), free(requests);
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%d ranks gossiped, and %d numbers were wrong\n", size, wrong);
    MPI_Finalize();
    return wrong != 0;
}
