// Rank 0 shares a table, and the ranks add it up together.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static int table[1000];
    int rank, size, rows = 0, part = 0, total;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        for (; rows < 1000; rows++)
            table[rows] = rows + 1;

    MPI_Bcast(&rows, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(table, rows, MPI_INT, 0, MPI_COMM_WORLD);
    for (int row = rank; row < rows; row += size)
        part += table[row];
    MPI_Allreduce(&part, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    if (rank == 0)
        printf("The total is %d\n", total);
    MPI_Finalize();
}
