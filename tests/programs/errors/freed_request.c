// A receive that fails after its request was freed has nobody to return to, and ends the job.
// ranks: 1
// fails: a freed request failed: the message from rank 0 with tag 0 has 8 bytes
#include <mpi.h>

int main(void) {
    int data[3] = {0};
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Irecv(data, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Request_free(&request);
    MPI_Send(data + 1, 2, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Finalize();
}
