// Prints the nanoseconds that each of a few calls takes on one rank, which never waits for another.
#define BATCH_SECONDS 0.005
#include "timing.h"

static MPI_Comm comm;
static MPI_Datatype pair;
static double out[2], in[2];
static MPI_Status status[2];

static void rank(int result) { MPI_Comm_rank(WORLD, &result); }

static void iprobe(int flag) { MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, status); }

static void allreduce(int unused) { MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, WORLD); }

static void send_recv(int unused) {
    MPI_Send(out, 1, MPI_DOUBLE, 0, 0, WORLD);
    MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, WORLD, status);
}

static void own_handles(int unused) {
    MPI_Send(out, 1, pair, 0, 0, comm);
    MPI_Recv(in, 1, pair, 0, 0, comm, status);
}

static void nonblocking(int unused) {
    MPI_Request requests[2];
    MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, WORLD, &requests[0]);
    MPI_Isend(out, 1, MPI_DOUBLE, 0, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, status);
}

static const struct row rows[] = {
    {"`MPI_Comm_rank`", rank, 0, 1},
    {"`MPI_Iprobe`", iprobe, 0, 1},
    {"`MPI_Allreduce`", allreduce, 0, 1},
    {"`MPI_Send`, `MPI_Recv`", send_recv, 0, 2},
    {"The same, with the program's own communicator and datatype", own_handles, 0, 2},
    {"`MPI_Irecv`, `MPI_Isend`, `MPI_Waitall`", nonblocking, 0, 3},
};

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
    MPI_Type_commit(&pair);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        printf("%s\t%f\n", rows[i].name, median_microseconds(&rows[i]) * 1e3);
    return MPI_Finalize();
}
