// Rank 1 sends a thousand numbers from a pointer that has never been set.
#include <mpi.h>
#include <stdio.h>

struct grid {
    int width;
    double *cells;
};

int main(int argc, char **argv) {
    static double row[1000];
    struct grid grid = {.width = 1000};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        printf("sending the second row\n");
        MPI_Send(grid.cells + grid.width, grid.width, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(row, 1000, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
