// Which kinds of send can complete before their receive is posted?
#include <mpi.h>
#include <stdio.h>

enum { LONG = 1 << 20 };
static char data[LONG], room[LONG], attached[LONG + MPI_BSEND_OVERHEAD];

static void report(const char *kind, MPI_Request *send) {
    int done;
    MPI_Test(send, &done, MPI_STATUS_IGNORE);
    printf("%-16s %s\n", kind, done ? "complete" : "waits for its receive");
    MPI_Recv(room, LONG, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(send, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    MPI_Request send;
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(attached, sizeof attached);

    MPI_Isend(data, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, &send);
    report("standard, short", &send);
    MPI_Isend(data, LONG, MPI_CHAR, 0, 0, MPI_COMM_SELF, &send);
    report("standard, long", &send);
    MPI_Issend(data, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, &send);
    report("synchronous", &send);
    MPI_Ibsend(data, LONG, MPI_CHAR, 0, 0, MPI_COMM_SELF, &send);
    report("buffered, long", &send);

    MPI_Finalize();
    return 0;
}
