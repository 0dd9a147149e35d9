// Waiting for the rank that keeps the shared pointer is no deadlock while that rank computes, and a
// file that is never closed does not hold up MPI_Finalize.
// ranks: 2
#include "files.h"

int main(void) {
    int whole[2];
    start();
    MPI_File file = open_as(MPI_MODE_WRONLY | MPI_MODE_CREATE);
    if (rank == 0) usleep(1200000);
    OK(MPI_File_write_shared(file, &(int){rank + 1}, 1, MPI_INT, MPI_STATUS_IGNORE));
    read_plainly(whole, sizeof whole);
    CHECK(whole[0] * whole[1] == 2);
    MPI_Finalize();
}
