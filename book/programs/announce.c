// Rank 0 knows three settings, and every rank needs them.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, settings[3] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) settings[0] = 17, settings[1] = 34, settings[2] = 51;

    MPI_Bcast(settings, 3, MPI_INT, 0, MPI_COMM_WORLD);

    if (rank == size - 1)
        printf("rank %d got %d %d %d\n", rank, settings[0], settings[1], settings[2]);
    MPI_Finalize();
    return 0;
}
