// By default an error ends the job with its sentence, after what the program had printed.
// ranks: 3
// fails: still in the buffer
// fails: MPI_Send on rank 1: dest is 3, but MPI_COMM_WORLD has 3 ranks
#include "../pt2pt/messages.h"

int main(void) {
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    MPI_Init(NULL, NULL);
    join_ring();
    if (rank == 1) {
        fputs("still in the buffer\n", stderr);
        MPI_Send(NULL, 0, MPI_INT, size, 0, WORLD);
    }
    MPI_Finalize();
}
