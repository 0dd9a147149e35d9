// A collective call on a file that one rank skips is reported, with the file's name.
// ranks: 2
// fails: mpiexec: deadlock
// fails: the file "data"
// fails: will never join rank 0
// fails: in MPI_File_close
#include "files.h"

int main(void) {
    start();
    MPI_File file = open_as(MPI_MODE_WRONLY | MPI_MODE_CREATE);
    if (rank == 0) MPI_File_close(&file);
    MPI_Finalize();
}
