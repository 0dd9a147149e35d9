// Each rank holds a row of a square matrix, and ends up with the column of the same number.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int row[size], column[size];
    for (int i = 0; i < size; i++) row[i] = 10 * rank + i;

    MPI_Alltoall(row, 1, MPI_INT, column, 1, MPI_INT, MPI_COMM_WORLD);

    if (rank == 1) {
        printf("rank 1 has");
        for (int i = 0; i < size; i++) printf(" %02d", column[i]);
        printf("\n");
    }
    MPI_Finalize();
    return 0;
}
