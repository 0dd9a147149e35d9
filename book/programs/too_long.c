// Receives four numbers into room for two. With any argument, it handles the error itself.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int numbers[4] = {1, 2, 3, 4}, room[2];
    MPI_Status status = {.MPI_ERROR = -1};
    MPI_Init(&argc, &argv);
    if (argc > 1)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

    MPI_Request send;
    MPI_Isend(numbers, 4, MPI_INT, 0, 7, MPI_COMM_WORLD, &send);
    int code = MPI_Recv(room, 2, MPI_INT, 0, 7, MPI_COMM_WORLD, &status);
    MPI_Wait(&send, MPI_STATUS_IGNORE);

    int class, len;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_class(code, &class);
    MPI_Error_string(code, text, &len);
    printf("code %d, class %d, MPI_ERROR %d\n%s\n", code, class, status.MPI_ERROR, text);
    MPI_Finalize();
}
