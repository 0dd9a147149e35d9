// A call after MPI_Finalize says so.
// ranks: 1
// fails: MPI_Comm_size on rank 0: MPI_Finalize has already been called
#include <mpi.h>

int main(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Finalize();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}
