// Every send mode, in its blocking, nonblocking and persistent forms, with int and large counts.
// ranks: 1 2 3
#include "messages.h"

static int out[LARGE], in[LARGE];

// One round trip round the ring for each mode. The receive comes first, as ready sends demand.
#define CHECK_MODE(SEND)                                                                           \
    do {                                                                                           \
        MPI_Request receive, send = MPI_REQUEST_NULL;                                              \
        MPI_Status status = {.MPI_ERROR = 77};                                                     \
        fill(out, count, ++tag + rank);                                                            \
        MPI_Irecv_c(in, LARGE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &receive);             \
        MPI_Barrier(WORLD);                                                                        \
        SEND;                                                                                      \
        MPI_Wait(&send, MPI_STATUS_IGNORE);                                                        \
        MPI_Wait(&receive, &status);                                                               \
        CHECK(describes(&status, left, tag, count) && holds(in, count, tag + left));               \
        CHECK(status.MPI_ERROR == 77 && receive == MPI_REQUEST_NULL);                              \
        if (send != MPI_REQUEST_NULL)                                                              \
            MPI_Request_free(&send);                                                               \
    } while (0)
#define MESSAGE out, count, MPI_INT, right, tag, WORLD
#define CHECK_FORMS(blocking, nonblocking, persistent)                                             \
    CHECK_MODE(blocking(MESSAGE));                                                                 \
    CHECK_MODE(nonblocking(MESSAGE, &send));                                                       \
    CHECK_MODE(persistent(MESSAGE, &send); MPI_Start(&send))

static void every_mode(int count) {
    int tag = 0;
    CHECK_FORMS(MPI_Send, MPI_Isend, MPI_Send_init);
    CHECK_FORMS(MPI_Ssend, MPI_Issend, MPI_Ssend_init);
    CHECK_FORMS(MPI_Rsend, MPI_Irsend, MPI_Rsend_init);
    CHECK_FORMS(MPI_Bsend, MPI_Ibsend, MPI_Bsend_init);
    CHECK_FORMS(MPI_Send_c, MPI_Isend_c, MPI_Send_init_c);
    CHECK_FORMS(MPI_Ssend_c, MPI_Issend_c, MPI_Ssend_init_c);
    CHECK_FORMS(MPI_Rsend_c, MPI_Irsend_c, MPI_Rsend_init_c);
    CHECK_FORMS(MPI_Bsend_c, MPI_Ibsend_c, MPI_Bsend_init_c);
}

static void synchronous_sends_wait_for_their_receive(void) {
    MPI_Request sends[2];
    MPI_Issend(out, 1, MPI_INT, right, 0, WORLD, &sends[0]);
    MPI_Ssend_init(out, 0, MPI_INT, right, 0, WORLD, &sends[1]);
    MPI_Start(&sends[1]);
    CHECK(stays_pending(sends[0]) && stays_pending(sends[1]));
    MPI_Barrier(WORLD);
    MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv_c(NULL, 0, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    MPI_Request_free(&sends[1]);
}

static void persistent_requests_send_what_the_buffer_holds_now(void) {
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Recv_init(in, LARGE, MPI_INT, left, 5, WORLD, &requests[0]);
    MPI_Send_init(out, LARGE, MPI_INT, right, 5, WORLD, &requests[1]);
    MPI_Recv_init_c(in, 1, MPI_INT, MPI_PROC_NULL, 5, WORLD, &requests[2]);
    for (int round = 0; round < 3; round++) {
        MPI_Wait(&requests[0], &statuses[0]);
        CHECK(is_empty(&statuses[0]));
        fill(out, LARGE, round + rank);
        MPI_Startall(3, requests);
        MPI_Waitall(3, requests, statuses);
        CHECK(describes(&statuses[0], left, 5, LARGE) && holds(in, LARGE, round + left));
        CHECK(describes(&statuses[2], MPI_PROC_NULL, MPI_ANY_TAG, 0));
    }
    for (int i = 0; i < 3; i++) {
        MPI_Request_free(&requests[i]);
        CHECK_EQ(requests[i], MPI_REQUEST_NULL);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    every_mode(0);
    every_mode(3);
    every_mode(LARGE);
    synchronous_sends_wait_for_their_receive();
    persistent_requests_send_what_the_buffer_holds_now();
    MPI_Finalize();
}
