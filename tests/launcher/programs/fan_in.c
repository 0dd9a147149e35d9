// Every rank sends to rank 0, which stays out of MPI until all of those sends have returned. With
// an argument it is the senders that leave MPI, as soon as they have started.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size, sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank > 0) {
        MPI_Request request;
        MPI_Isend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        sleep(argv[1] ? 2 : 0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        char name[16];
        snprintf(name, sizeof name, "sent-%d", rank);
        fclose(fopen(name, "w"));
    }
    for (int sender = 1; rank == 0 && argc == 1 && sender < size; sender++) {
        char name[16];
        snprintf(name, sizeof name, "sent-%d", sender);
        while (access(name, F_OK) != 0)
            usleep(10000);
    }
    for (int heard = 1, number; rank == 0 && heard < size; heard++) {
        MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sum += number;
    }
    if (rank == 0)
        printf("%d\n", sum);
    return MPI_Finalize();
}
