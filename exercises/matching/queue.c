// Rank 0 posts many receives. Rank 1 sends their messages first in the same order, and then in the
// opposite one, so that each finds its receive at the far end of the queue.
#include <mpi.h>
#include <stdio.h>

enum { DEPTH = 3000 };
static int numbers[DEPTH], wrong;
static MPI_Request requests[DEPTH];

static double us_per_message(int rank, int backwards) {
    for (int tag = 0; rank == 0 && tag < DEPTH; tag++) {
        numbers[tag] = -1;
        MPI_Irecv(&numbers[tag], 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &requests[tag]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; rank == 1 && i < DEPTH; i++) {
        int tag = backwards ? DEPTH - 1 - i : i;
        MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        MPI_Waitall(DEPTH, requests, MPI_STATUSES_IGNORE);
        for (int tag = 0; tag < DEPTH; tag++) wrong += numbers[tag] != tag;
    }
    return (MPI_Wtime() - start) / DEPTH * 1e6;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double front = us_per_message(rank, 0), back = us_per_message(rank, 1);
    if (rank == 0)
        printf("%-10s a match at the front in %6.2f us, at the back in %6.2f us; %d were wrong\n",
               argc > 1 ? argv[1] : "", front, back, wrong);
    MPI_Finalize();
    return wrong != 0;
}
