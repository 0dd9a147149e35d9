// Buffered sends return before their receive, draw on the right buffer, and are flushed.
// ranks: 1 2
#include "messages.h"

#define ROOM (LARGE * (int)sizeof(int) + MPI_BSEND_OVERHEAD)
static int data[LARGE];
static char process_buffer[ROOM], comm_buffer[2 * ROOM];

static int send(int seed) {
    fill(data, LARGE, seed);
    int code = MPI_Bsend(data, LARGE, MPI_INT, right, seed, WORLD);
    fill(data, LARGE, 0);
    return code;
}

static void receive(int seed) {
    MPI_Barrier(WORLD);
    MPI_Recv(data, LARGE, MPI_INT, left, seed, WORLD, MPI_STATUS_IGNORE);
    CHECK(holds(data, LARGE, seed));
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_CLASS(send(1), MPI_ERR_BUFFER);

    MPI_Request flush;
    MPI_Buffer_attach_c(process_buffer, ROOM);
    CHECK_CLASS(MPI_Buffer_attach(comm_buffer, ROOM), MPI_ERR_BUFFER);
    CHECK_CLASS(send(2), MPI_SUCCESS);
    CHECK_CLASS(send(3), MPI_ERR_BUFFER);
    MPI_Buffer_iflush(&flush);
    CHECK(stays_pending(flush));

    // A flush waits only for what was sent before it.
    MPI_Request comm_flush;
    MPI_Comm_attach_buffer(WORLD, comm_buffer, 2 * ROOM);
    CHECK_CLASS(send(4), MPI_SUCCESS);
    MPI_Comm_iflush_buffer(WORLD, &comm_flush);
    CHECK_CLASS(send(5), MPI_SUCCESS);
    CHECK(stays_pending(comm_flush));
    receive(4);
    MPI_Wait(&comm_flush, MPI_STATUS_IGNORE);
    receive(5);
    MPI_Comm_flush_buffer(WORLD);
    CHECK_CLASS(send(6), MPI_SUCCESS);
    CHECK_CLASS(send(7), MPI_SUCCESS);
    receive(6);
    receive(7);

    void *address;
    int len;
    MPI_Count large_len;
    MPI_Comm_detach_buffer(WORLD, &address, &len);
    CHECK(address == comm_buffer && len == 2 * ROOM);
    MPI_Comm_attach_buffer_c(WORLD, MPI_BUFFER_AUTOMATIC, 5);
    MPI_Comm_detach_buffer_c(WORLD, &address, &large_len);
    CHECK(address == MPI_BUFFER_AUTOMATIC && large_len == 0);

    receive(2);
    MPI_Buffer_flush();
    CHECK(!stays_pending(flush));
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Buffer_detach_c(&address, &large_len);
    CHECK(address == process_buffer && large_len == ROOM);
    MPI_Buffer_detach(&address, &len);
    CHECK(address == NULL && len == 0);

    // MPI_Finalize sends whatever is still buffered.
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int seed = 8; seed < 12 && rank == 0; seed++)
        CHECK_CLASS(send(seed), MPI_SUCCESS);
    for (int seed = 8; seed < 12 && left == 0; seed++) {
        MPI_Recv(data, LARGE, MPI_INT, 0, seed, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(data, LARGE, seed));
    }
    MPI_Finalize();
}
