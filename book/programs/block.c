// Rank 0 sends a 2 by 3 block from the middle of its matrix. Rank 1 keeps it as a small matrix.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, rows = 4, columns = 6, got[2][3];
    MPI_Datatype block;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int (*matrix)[columns] = malloc(rows * sizeof *matrix); // One allocation, with two indices.
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) matrix[i][j] = 10 * i + j;

    int whole[] = {rows, columns}, part[] = {2, 3}, start[] = {1, 2};
    MPI_Type_create_subarray(2, whole, part, start, MPI_ORDER_C, MPI_INT, &block);
    MPI_Type_commit(&block);
    if (rank == 0) {
        MPI_Send(matrix, 1, block, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(got, 6, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < 2; i++) printf("%d %d %d\n", got[i][0], got[i][1], got[i][2]);
    }
    MPI_Type_free(&block);
    free(matrix);
    MPI_Finalize();
    return 0;
}
