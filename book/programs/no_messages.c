// Lays the ranks out as a grid, and finds a rank's neighbours.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, up, down, shape[2] = {0, 0}, wraps[2] = {1, 1};
    MPI_Comm own, grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    MPI_Comm_size(own, &size);
    MPI_Dims_create(size, 2, shape);
    MPI_Cart_create(own, 2, shape, wraps, 0, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_shift(grid, 0, 1, &up, &down);
    if (rank == 0)
        printf("in %d by %d, rank 0 lies between %d and %d\n", shape[0], shape[1], up, down);
    MPI_Comm_free(&grid);
    MPI_Comm_free(&own);
    MPI_Finalize();
    return 0;
}
