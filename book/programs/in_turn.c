// The ranks print in turn, with barriers between. With an argument, rank 0 prints for them all.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char line[32] = "", lines[size][32];
    snprintf(line, sizeof line, "this is rank %d", rank);

    if (argc == 1) {
        for (int turn = 0; turn < size; turn++) {
            if (turn == rank) puts(line);
            fflush(stdout);
            MPI_Barrier(MPI_COMM_WORLD);
        }
    } else {
        MPI_Gather(line, 32, MPI_CHAR, lines, 32, MPI_CHAR, 0, MPI_COMM_WORLD);
        for (int i = 0; rank == 0 && i < size; i++) puts(lines[i]);
    }
    MPI_Finalize();
    return 0;
}
