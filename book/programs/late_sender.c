// Each rank works, passes its result to the right, and joins a sum. Rank 1 has the most work.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int mine = rank, theirs, sum = 0;
    for (int step = 0; step < 5; step++) {
        usleep(rank == 1 ? 8000 : 2000);
        MPI_Sendrecv(&mine, 1, MPI_INT, (rank + 1) % size, 0,
                     &theirs, 1, MPI_INT, (rank + size - 1) % size, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&theirs, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("the sum is %d\n", sum);

    MPI_Finalize();
    return 0;
}
