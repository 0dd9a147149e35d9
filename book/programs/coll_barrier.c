// Every rank leaves a file, and after the barrier counts everyone's. The last rank dawdles.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size, seen = 0;
    char name[32];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == size - 1) sleep(1);
    snprintf(name, sizeof name, "arrived.%d", rank);
    FILE *mark = fopen(name, "w");
    if (!mark) MPI_Abort(MPI_COMM_WORLD, 1);
    fclose(mark);

    MPI_Barrier(MPI_COMM_WORLD);

    for (int other = 0; rank == 0 && other < size; other++) {
        snprintf(name, sizeof name, "arrived.%d", other);
        seen += remove(name) == 0;
    }
    if (rank == 0) printf("%d of %d had arrived\n", seen, size);
    MPI_Finalize();
    return 0;
}
