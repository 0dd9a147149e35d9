// A rank sends a number to itself.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, out = 42, in = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Sendrecv(&out, 1, MPI_INT, rank, 0, &in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    printf("rank %d got %d from itself\n", rank, in);

    MPI_Finalize();
    return 0;
}
