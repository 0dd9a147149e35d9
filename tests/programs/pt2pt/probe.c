// Probes describe the next message, and matched probes take it away from other receives.
// ranks: 1 2
#include "messages.h"

static int out[LARGE], in[LARGE];

static void probe_messages_of(int count) {
    MPI_Request sends[3], request;
    MPI_Status status = {.MPI_ERROR = 77};
    MPI_Message first, second;
    int flag = 1;
    MPI_Iprobe(left, MPI_ANY_TAG, WORLD, &flag, &status);
    CHECK(!flag);
    MPI_Improbe(left, MPI_ANY_TAG, WORLD, &flag, &first, &status);
    CHECK(!flag);
    MPI_Barrier(WORLD);

    fill(out, count, 9);
    for (int tag = 0; tag < 3; tag++)
        MPI_Isend(out, count - tag, MPI_INT, right, tag, WORLD, &sends[tag]);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK(describes(&status, left, 0, count));
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, &status);
    CHECK(describes(&status, left, 0, count));
    for (flag = 0; !flag;)
        MPI_Improbe(left, MPI_ANY_TAG, WORLD, &flag, &second, &status);
    CHECK(describes(&status, left, 1, count - 1));
    for (flag = 0; !flag;)
        MPI_Iprobe(left, MPI_ANY_TAG, WORLD, &flag, &status);
    CHECK(describes(&status, left, 2, count - 2));

    MPI_Recv(in, count, MPI_INT, left, MPI_ANY_TAG, WORLD, &status);
    CHECK(describes(&status, left, 2, count - 2));
    MPI_Imrecv(in, count, MPI_INT, &second, &request);
    MPI_Wait(&request, &status);
    CHECK(describes(&status, left, 1, count - 1) && second == MPI_MESSAGE_NULL);
    fill(in, count, 0);
    MPI_Mrecv(in, count, MPI_INT, &first, &status);
    CHECK(describes(&status, left, 0, count) && first == MPI_MESSAGE_NULL && holds(in, count, 9));
    CHECK_EQ(status.MPI_ERROR, 77);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
}

static void probe_nobody(void) {
    MPI_Status statuses[4];
    MPI_Message message;
    MPI_Request request;
    MPI_Probe(MPI_PROC_NULL, 1, WORLD, &statuses[0]);
    MPI_Mprobe(MPI_PROC_NULL, 1, WORLD, &message, &statuses[1]);
    CHECK_EQ(message, MPI_MESSAGE_NO_PROC);
    MPI_Mrecv_c(in, 1, MPI_INT, &message, &statuses[2]);
    CHECK_EQ(message, MPI_MESSAGE_NULL);
    message = MPI_MESSAGE_NO_PROC;
    MPI_Imrecv_c(in, 1, MPI_INT, &message, &request);
    MPI_Wait(&request, &statuses[3]);
    for (int i = 0; i < 4; i++)
        CHECK(describes(&statuses[i], MPI_PROC_NULL, MPI_ANY_TAG, 0));
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    probe_messages_of(4);
    probe_messages_of(LARGE);
    probe_nobody();
    MPI_Finalize();
}
