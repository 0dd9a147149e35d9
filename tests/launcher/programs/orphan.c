// Each rank says that it is ready, and then stays for ever in a state of its own. It gives up after
// a minute, so that a failed test leaves nothing behind.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    int rank, flag;
    alarm(60);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    puts("ready");
    fflush(stdout);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (rank == 1)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    pause();
}
