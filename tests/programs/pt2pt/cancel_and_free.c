// A cancelled operation moves nothing, and a freed one still completes by MPI_Finalize.
// ranks: 1 2 3
#include "messages.h"

enum { ORPHANS = 20 };
static int out[LARGE], in[ORPHANS][LARGE];

static int cancel(MPI_Request *request) {
    MPI_Status status;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    return was_cancelled(&status);
}

// No other rank has a say, so one look tells whether the message is still there to be received.
static void cancel_to_self(int count, int has_arrived) {
    int is_complete;
    MPI_Status status;
    MPI_Request request;
    MPI_Issend(out, count, MPI_INT, rank, 9, WORLD, &request);
    if (has_arrived)
        MPI_Probe(rank, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Test(&request, &is_complete, &status);
    CHECK(is_complete && was_cancelled(&status));
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    fill(out, LARGE, rank + 1);
    for (int form = 0; form < 4; form++)
        cancel_to_self(form % 2 * LARGE, form / 2);

    // Nor does it matter what else has come meanwhile.
    MPI_Request others[ORPHANS];
    for (int i = 0; i < ORPHANS; i++)
        MPI_Isend(out, 1, MPI_INT, rank, 8, WORLD, &others[i]);
    cancel_to_self(0, 0);
    for (int i = 0; i < ORPHANS; i++)
        MPI_Recv(in[0], 1, MPI_INT, rank, 8, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(ORPHANS, others, MPI_STATUSES_IGNORE);

    MPI_Request request;
    MPI_Irecv(in[0], LARGE, MPI_INT, left, 1, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Issend(out, LARGE, MPI_INT, right, 2, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Barrier(WORLD);

    // Neither leaves a trace, and a receive that has matched cannot be cancelled.
    MPI_Recv_init(in[0], 1, MPI_INT, left, MPI_ANY_TAG, WORLD, &request);
    MPI_Start(&request);
    CHECK(cancel(&request));
    MPI_Barrier(WORLD);
    MPI_Start(&request);
    MPI_Ssend(out, 1, MPI_INT, right, 1, WORLD);
    MPI_Barrier(WORLD);
    CHECK(!cancel(&request) && holds(in[0], 1, left + 1));
    MPI_Request_free(&request);

    for (int i = 0; i < ORPHANS; i++) {
        MPI_Irecv(in[i], LARGE, MPI_INT, left, 3, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Isend(out, i % 2 ? 5 : LARGE, MPI_INT, right, 3, WORLD, &request);
        MPI_Request_free(&request);
    }
    // One that no message ever matches does not hold MPI_Finalize up.
    MPI_Irecv(NULL, 0, MPI_INT, left, 4, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Finalize();
    for (int i = 0; i < ORPHANS; i++)
        CHECK(holds(in[i], i % 2 ? 5 : LARGE, left + 1));
}
