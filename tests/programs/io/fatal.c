// With MPI_ERRORS_ARE_FATAL on MPI_FILE_NULL, a missing file ends the job and is named.
// ranks: 2
// fails: cannot open "data": No such file or directory
// fails: MPI_ERR_NO_SUCH_FILE
#include "files.h"

int main(void) {
    MPI_File file;
    start();
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Finalize();
}
