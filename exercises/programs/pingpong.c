// Times messages between ranks 0 and 1. It knows nothing of the component that carries them.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST = 1 << 20 };
static char sent[LARGEST], echo[LARGEST];

// Rank 0 goes on for a tenth of a second, and then says "last" with tag 1.
static double seconds_one_way(int rank, int bytes) {
    double start = MPI_Wtime();
    int trips = 0;
    for (int last = 0; !last; trips++) {
        MPI_Status status;
        if (rank == 0) {
            last = MPI_Wtime() - start > 0.1;
            MPI_Send(sent, bytes, MPI_BYTE, 1, last, MPI_COMM_WORLD);
            MPI_Recv(echo, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &status);
        } else {
            MPI_Recv(echo, bytes, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
            MPI_Send(echo, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
            last = status.MPI_TAG;
        }
    }
    return (MPI_Wtime() - start) / trips / 2;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < LARGEST; i++) sent[i] = (char)(i % 251);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank < 2) {
        double small = seconds_one_way(rank, 8), large = seconds_one_way(rank, LARGEST);
        if (memcmp(sent, echo, LARGEST) != 0) {
            printf("rank %d got damaged bytes\n", rank);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        if (rank == 0)
            printf("%-10s 8 bytes in %7.1f us, 1 MiB at %6.0f MB/s\n", argc > 1 ? argv[1] : "",
                   small * 1e6, LARGEST / large / 1e6);
    }
    MPI_Finalize();
}
