// Two parts of a program use the same ranks and the same tag, and never get each other's message.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Comm solver, output;
    char text[16];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &solver);
    if (argc > 1)
        output = solver;
    else
        MPI_Comm_dup(MPI_COMM_WORLD, &output);

    if (rank == 0) {
        MPI_Request sends[2];
        MPI_Isend("a boundary", 11, MPI_CHAR, 1, 0, solver, &sends[0]);
        MPI_Isend("a log line", 11, MPI_CHAR, 1, 0, output, &sends[1]);
        MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(text, 16, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, output, MPI_STATUS_IGNORE);
        printf("the output library got %s\n", text);
        MPI_Recv(text, 16, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, solver, MPI_STATUS_IGNORE);
        printf("the solver got %s\n", text);
    }
    MPI_Finalize();
    return 0;
}
