// MPI_Abort on one rank ends those that are waiting.
// ranks: 2
// fails: rank 1 called MPI_Abort with code 42
#include "../pt2pt/messages.h"

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    if (rank == 1)
        MPI_Abort(WORLD, 42);
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
