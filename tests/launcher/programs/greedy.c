// Opens descriptors until there are no more, and goes on talking to the peer that it has met.
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 10; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        while (round > 4 && dup(0) >= 0) {}
        usleep(10000);
    }
    MPI_Finalize();
    return 0;
}
