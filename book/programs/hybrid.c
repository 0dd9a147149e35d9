// Adds up 1 to 1000. The ranks share the terms, and each rank's threads share its part.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, granted;
    long part = 0, total;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    if (granted < MPI_THREAD_FUNNELED) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

#pragma omp parallel for reduction(+ : part)
    for (int term = rank + 1; term <= 1000; term += size) part += term;

    MPI_Reduce(&part, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld; ranks: %d, threads in each: %d\n", total, size, omp_get_max_threads());
    MPI_Finalize();
    return 0;
}
