// Four ranks add up 1e16, 1, -1e16 and 1. What is the sum?
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    double terms[] = {1e16, 1, -1e16, 1}, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&terms[rank % 4], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d: %g\n", rank, sum);
    MPI_Finalize();
    return 0;
}
