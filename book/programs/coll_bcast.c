// Broadcasts a short, a medium and a long message, and checks each on every rank.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static char data[1 << 20];

int main(int argc, char **argv) {
    int rank, sizes[] = {8, 1 << 16, 1 << 20};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        if (rank == 0) memset(data, 'a' + i, sizes[i]);
        MPI_Bcast(data, sizes[i], MPI_CHAR, 0, MPI_COMM_WORLD);
        if (data[sizes[i] - 1] != 'a' + i) printf("rank %d got the wrong data\n", rank);
    }
    MPI_Finalize();
    return 0;
}
