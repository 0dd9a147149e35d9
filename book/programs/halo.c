// One step of a stencil. Each rank owns rows 1 to ROWS; rows 0 and ROWS + 1 are its neighbours'.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { ROWS = 50, WIDTH = 1 << 15 };
static double old[ROWS + 2][WIDTH], new[ROWS + 2][WIDTH];

static void update(int row) {
    for (int i = 0; i < WIDTH; i++) new[row][i] = (old[row - 1][i] + old[row + 1][i]) / 2;
    usleep(10000); // Stands for a costlier formula.
}

int main(int argc, char **argv) {
    int rank, size, done = 0;
    MPI_Request halo[4];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int up = (rank + size - 1) % size, down = (rank + 1) % size;
    for (int row = 1; row <= ROWS; row++) old[row][0] = 10 * rank;

    MPI_Irecv(old[0], WIDTH, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &halo[0]);
    MPI_Irecv(old[ROWS + 1], WIDTH, MPI_DOUBLE, down, 1, MPI_COMM_WORLD, &halo[1]);
    MPI_Isend(old[ROWS], WIDTH, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &halo[2]);
    MPI_Isend(old[1], WIDTH, MPI_DOUBLE, up, 1, MPI_COMM_WORLD, &halo[3]);
    for (int row = 2; row < ROWS; row++) {
        update(row);
        if (!done) MPI_Testall(4, halo, &done, MPI_STATUSES_IGNORE); // Lets the messages move.
    }
    if (rank == 0) printf("the interior is done, and the halo is %s\n", done ? "in" : "not in");
    MPI_Waitall(4, halo, MPI_STATUSES_IGNORE);
    update(1);
    update(ROWS);

    if (rank == 0) printf("the edge cell is %g\n", new[1][0]);
    MPI_Finalize();
    return 0;
}
