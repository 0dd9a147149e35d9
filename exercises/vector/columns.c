// Rank 0 sends three columns of a matrix. Rank 1 sends them back as a plain array, and rank 0
// stores them, upside down, in three other columns.
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 10000, COLUMNS = 8, WIDTH = 3, TRIPS = 10 };
static double matrix[ROWS][COLUMNS], plain[ROWS][WIDTH];

int main(int argc, char **argv) {
    int rank, wrong = 0;
    MPI_Datatype down, up;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(ROWS, WIDTH, COLUMNS, MPI_DOUBLE, &down);
    MPI_Type_vector(ROWS, WIDTH, -COLUMNS, MPI_DOUBLE, &up);
    MPI_Type_commit(&down);
    MPI_Type_commit(&up);
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLUMNS; col++) matrix[row][col] = row * COLUMNS + col;

    double best = 1e9;
    for (int trip = 0; trip < TRIPS; trip++) {
        double start = MPI_Wtime();
        if (rank == 0) {
            MPI_Send(&matrix[0][0], 1, down, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(&matrix[ROWS - 1][4], 1, up, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else if (rank == 1) {
            MPI_Recv(plain, ROWS * WIDTH, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(plain, ROWS * WIDTH, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        }
        double took = MPI_Wtime() - start;
        if (took < best) best = took;
    }
    if (rank == 0) {
        for (int row = 0; row < ROWS; row++)
            for (int col = 0; col < COLUMNS; col++) {
                int is_copy = col >= 4 && col < 4 + WIDTH;
                int due = is_copy ? (ROWS - 1 - row) * COLUMNS + col - 4 : row * COLUMNS + col;
                wrong += matrix[row][col] != due;
            }
        printf("%-10s there and back in %7.1f us, and %d numbers were wrong\n",
               argc > 1 ? argv[1] : "", best * 1e6, wrong);
    }
    MPI_Type_free(&down);
    MPI_Type_free(&up);
    MPI_Finalize();
    return wrong != 0;
}
