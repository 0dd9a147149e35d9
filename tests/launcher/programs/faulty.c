// Rank 1 fails in the way that the argument names, while the others wait for it. With `flood`,
// rank 0 sends to it for ever.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *how = argv[1];
    if (strcmp(how, "early") == 0 && strcmp(getenv("PMI_RANK"), "1") == 0) {
        printf("last words\n");
        return 0;
    }
    int rank, word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // After this rank 0 is connected to rank 1, and so can see it go.
    if (rank < 2)
        MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    if (rank == 1)
        printf("last words\n");
    while (strcmp(how, "flood") == 0) {
        static char data[50000];
        if (rank == 0)
            MPI_Send(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 1 && strcmp(how, "deadlock") != 0) {
        if (strcmp(how, "segfault") == 0)
            raise(SIGSEGV);
        if (strcmp(how, "kill") == 0)
            raise(SIGKILL);
        if (strcmp(how, "exit") == 0)
            exit(3);
        if (strcmp(how, "forget") == 0)
            exit(0);
        if (strcmp(how, "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 7);
        pause();
    }
    MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
