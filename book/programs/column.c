// Rank 0 sends one column of a tall matrix, and rank 1 receives it as a plain array.
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 10000, COLUMNS = 3 };
static double matrix[ROWS][COLUMNS], received[ROWS];

int main(int argc, char **argv) {
    int rank, size;
    MPI_Aint lower_bound, extent;
    MPI_Datatype column;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Type_vector(ROWS, 1, COLUMNS, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Type_size(column, &size);
    MPI_Type_get_extent(column, &lower_bound, &extent);

    if (rank == 0) {
        for (int row = 0; row < ROWS; row++)
            for (int col = 0; col < COLUMNS; col++)
                matrix[row][col] = 10 * row + col;
        MPI_Send(&matrix[0][1], 1, column, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(received, ROWS, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("size %d, extent %ld\n", size, (long)extent);
        printf("got %g %g %g ... %g\n", received[0], received[1], received[2], received[ROWS - 1]);
    }

    MPI_Type_free(&column);
    MPI_Finalize();
    return 0;
}
