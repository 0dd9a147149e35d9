// Rank 0 waits, rank 1 polls and rank 2 is outside MPI, until a file `go` exists. With an argument,
// the program has its own handler for SIGUSR1 and SIGURG.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void handler(int signal) {
    (void)signal;
    (void)!write(2, "the program's handler ran\n", 26);
}

int main(int argc, char **argv) {
    int rank, word = 0, done = 0;
    MPI_Request request;
    if (argc > 1) {
        signal(SIGUSR1, handler);
        signal(SIGURG, handler);
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    fprintf(stderr, "rank %d is ready\n", rank);
    if (rank == 0) {
        MPI_Recv(&word, 1, MPI_INT, 2, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Irecv(&word, 1, MPI_INT, 2, 6, MPI_COMM_WORLD, &request);
        for (; !done; usleep(1000))
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    } else {
        while (access("go", F_OK) != 0)
            usleep(20000);
        MPI_Send(&word, 1, MPI_INT, 0, 5, MPI_COMM_WORLD);
        MPI_Send(&word, 1, MPI_INT, 1, 6, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
