// Rank 0 scatters the columns of a matrix, one to each rank. The argument is the number of rows.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// One column of a matrix of doubles that is stored row after row.
static MPI_Datatype column_of(int rows, int columns) {
    MPI_Datatype strided, column;
    MPI_Type_vector(rows, 1, rows, MPI_DOUBLE, &strided);
    MPI_Type_create_resized(strided, 0, columns * sizeof(double), &column);
    MPI_Type_commit(&column);
    MPI_Type_free(&strided);
    return column;
}

int main(int argc, char **argv) {
    int rank, columns, rows = argc > 1 ? atoi(argv[1]) : 3;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &columns);
    // It has room to spare, so that a wrong type reads zeros and does not crash.
    size_t side = rows + columns;
    double *matrix = calloc(2 * side * side, sizeof(double)), *mine = calloc(rows, sizeof(double));
    if (rank == 0)
        for (int i = 0; i < rows * columns; i++) matrix[i] = 10 * (i / columns) + i % columns;

    MPI_Datatype column = column_of(rows, columns);
    MPI_Scatter(matrix, 1, column, mine, rows, MPI_DOUBLE, 0, MPI_COMM_WORLD);

    printf("column %d of %d:", rank, columns);
    for (int row = 0; row < rows; row++) printf(" %02.0f", mine[row]);
    printf("\n");
    MPI_Type_free(&column);
    free(matrix), free(mine);
    MPI_Finalize();
}
