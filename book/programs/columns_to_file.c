// Four ranks each write one column of a text file that has a thousand rows.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 1000, COLUMNS = 4 };

int main(int argc, char **argv) {
    int rank, length;
    char column[ROWS], why[MPI_MAX_ERROR_STRING];
    MPI_Datatype one_in_four;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    memset(column, "abc\n"[rank % COLUMNS], ROWS);
    MPI_Type_create_resized(MPI_CHAR, 0, COLUMNS, &one_in_four);
    MPI_Type_commit(&one_in_four);

    int code = MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY,
                             MPI_INFO_NULL, &file);
    if (code == MPI_SUCCESS) {
        MPI_File_set_view(file, rank, MPI_CHAR, one_in_four, "native", MPI_INFO_NULL);
        code = MPI_File_write_all(file, column, ROWS, MPI_CHAR, MPI_STATUS_IGNORE);
        int closed = MPI_File_close(&file);
        if (code == MPI_SUCCESS) code = closed;
    }
    if (code != MPI_SUCCESS && rank == 1) {
        MPI_Error_string(code, why, &length);
        puts(why);
    }
    MPI_Type_free(&one_in_four);
    MPI_Finalize();
    return 0;
}
