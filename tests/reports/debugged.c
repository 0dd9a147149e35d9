// Fills rank 0's queues, for the debugger to show.
#include "scenes.h"

static void look_here(void) {}

static void queues(void) {
    MPI_Request requests[2];
    MPI_Datatype column;
    MPI_Status status;
    MPI_Comm comm = WORLD;
    MPI_Type_vector(3, 1, 4, MPI_DOUBLE, &column);
    if (rank == 0) {
        MPI_Irecv(&number, 1, MPI_INT, 1, 3, comm, &requests[0]);
        MPI_Isend(large, LARGE, MPI_INT, 1, 4, comm, &requests[1]);
        MPI_Probe(1, 9, comm, &status);
        look_here();
        MPI_Send(NULL, 0, MPI_INT, 1, 5, comm);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Recv(large, 2, MPI_INT, 1, 9, comm, &status);
    } else {
        MPI_Send(large, 2, MPI_INT, 0, 9, comm);
        MPI_Recv(NULL, 0, MPI_INT, 0, 5, comm, &status);
        MPI_Recv(large, LARGE, MPI_INT, 0, 4, comm, &status);
        MPI_Send(&number, 1, MPI_INT, 0, 3, comm);
    }
    printf("rank %d is done\n", rank);
}

int main(int argc, char **argv) {
    static const struct scene scenes[] = {SCENE(queues), {0}};
    return play(argc, argv, scenes);
}
