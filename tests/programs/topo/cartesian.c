// A 3 by 2 grid, periodic in its first dimension, with one rank left over.
// ranks: 7
#include "../comm/world.h"
#include <limits.h>

static void on_the_grid(MPI_Comm grid, int rank) {
    int dims[2], periods[2], at[2], kind, number, behind, ahead;
    MPI_Comm slice;
    MPI_Topo_test(grid, &kind);
    MPI_Cartdim_get(grid, &number);
    CHECK(kind == MPI_CART && number == 2);
    MPI_Cart_get(grid, 2, dims, periods, at);
    CHECK(dims[0] == 3 && dims[1] == 2 && periods[0] == 1 && periods[1] == 0);
    CHECK(at[0] == rank / 2 && at[1] == rank % 2);
    MPI_Cart_coords(grid, 5, 2, at);
    CHECK(at[0] == 2 && at[1] == 1);
    MPI_Cart_rank(grid, (int[]){-1, 1}, &number);
    CHECK_EQ(number, 5);
    MPI_Cart_shift(grid, 0, 4, &behind, &ahead);
    CHECK(behind == (rank + 4) % 6 && ahead == (rank + 2) % 6);
    MPI_Cart_shift(grid, 1, 1, &behind, &ahead);
    CHECK_EQ(behind, rank % 2 ? rank - 1 : MPI_PROC_NULL);
    CHECK_EQ(ahead, rank % 2 ? MPI_PROC_NULL : rank + 1);
    MPI_Cart_shift(grid, 1, INT_MIN, &behind, &ahead);
    CHECK(behind == MPI_PROC_NULL && ahead == MPI_PROC_NULL);

    MPI_Cart_sub(grid, (int[]){1, 0}, &slice);
    MPI_Cart_get(slice, 1, dims, periods, at);
    CHECK(dims[0] == 3 && periods[0] == 1 && at[0] == rank / 2);
    CHECK_EQ(sum_over(slice, rank), rank % 2 ? 9 : 6);
    MPI_Cart_sub(grid, (int[]){0, 0}, &slice);
    MPI_Cartdim_get(slice, &number);
    CHECK(number == 0 && size_of(slice) == 1);

    CHECK_CLASS(MPI_Cart_rank(grid, (int[]){0, 2}, &number), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_coords(grid, 6, 2, at), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Cart_coords(grid, 0, 1, at), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_shift(grid, 2, 1, &behind, &ahead), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graphdims_get(grid, &number, &number), MPI_ERR_TOPOLOGY);
}

int main(void) {
    MPI_Comm grid, copy, world = MPI_COMM_WORLD;
    int dims[2] = {0, 0}, periods[2] = {7, 0}, three[3] = {0, 5, 0}, number;
    MPI_Init(NULL, NULL);
    return_errors();
    int rank = rank_in(world);
    MPI_Dims_create(360, 3, three);
    CHECK(three[0] == 9 && three[1] == 5 && three[2] == 8);
    MPI_Dims_create(6, 2, dims);
    MPI_Cart_map(world, 2, dims, periods, &number);
    CHECK_EQ(number, rank < 6 ? rank : MPI_UNDEFINED);
    MPI_Cart_create(world, 2, dims, periods, 1, &grid);
    CHECK_EQ(grid == MPI_COMM_NULL, rank == 6);
    if (rank < 6) {
        MPI_Comm_dup(grid, &copy);
        on_the_grid(copy, rank);
    }

    MPI_Topo_test(world, &number);
    CHECK_EQ(number, MPI_UNDEFINED);
    CHECK_CLASS(MPI_Cartdim_get(world, &number), MPI_ERR_TOPOLOGY);
    CHECK_CLASS(MPI_Dims_create(7, 2, (int[]){2, 0}), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Dims_create(8, 2, (int[]){2, 2}), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Dims_create(0, 1, (int[]){0}), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_create(world, 2, (int[]){-1, -1}, periods, 0, &grid), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Cart_create(world, 2, (int[]){65536, 65536}, periods, 0, &grid), MPI_ERR_ARG);
    MPI_Finalize();
}
