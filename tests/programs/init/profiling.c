// A program's own MPI_Send reaches the library's through PMPI_Send, and only its own calls reach it.
// ranks: 1
#include "../check.h"

static int sends;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int main(void) {
    int out = 7, in = 0;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    CHECK_EQ(MPI_Pcontrol(1, "anything", 2.0), MPI_SUCCESS);
    PMPI_Irecv_c(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&out, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    CHECK(in == 7 && sends == 1);
}
