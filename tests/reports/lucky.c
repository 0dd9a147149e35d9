// Programs for two ranks that work only by luck, and correct ones that look like them.
#include "scenes.h"

#define IGNORE MPI_STATUS_IGNORE
static float reals[2];

static void both_send_first(void) {
    MPI_Send(&number, 1, MPI_INT, next, 0, WORLD); // the first send
    MPI_Recv(large, 1, MPI_INT, next, 0, WORLD, IGNORE);
}

static void wrong_type(void) {
    for (int round = 0; round < 50; round++) {
        if (rank == 0) MPI_Send(large, 2, MPI_INT, 1, 0, WORLD); // the ints
        if (rank == 1) MPI_Recv(reals, 2, MPI_FLOAT, MPI_ANY_SOURCE, 0, WORLD, IGNORE); // the floats
    }
}

static void changed_buffer(void) {
    MPI_Request request;
    MPI_Isend(large, 4, MPI_INT, next, 0, WORLD, &request); // the changed send
    large[3]++;
    MPI_Recv(large + 4, 4, MPI_INT, next, 0, WORLD, IGNORE);
    MPI_Wait(&request, IGNORE);
}

static void overlap(void) {
    MPI_Request request;
    MPI_Irecv(large, 4, MPI_INT, next, 0, WORLD, &request); // the first user
    MPI_Send(large + 3, 1, MPI_INT, next, 0, WORLD); // the second user
    MPI_Wait(&request, IGNORE);
}

static void overlap_in_one_call(void) {
    MPI_Request request;
    MPI_Sendrecv(large, 4, MPI_INT, next, 0, large + 3, 4, MPI_INT, next, 0, WORLD, IGNORE); // the exchange
    MPI_Isendrecv(large, 1, MPI_INT, next, 0, large, 1, MPI_INT, next, 0, WORLD, &request); // the started exchange
    MPI_Wait(&request, IGNORE);
}

static void never_waits(void) {
    MPI_Request request;
    if (rank == 0) MPI_Isend(&number, 1, MPI_INT, 1, 0, WORLD, &request); // the forgotten send
}

static void never_receives(void) {
    MPI_Buffer_attach(large, sizeof large);
    if (rank == 0) MPI_Bsend(&number, 1, MPI_INT, 1, 0, WORLD); // the buffered send
}

static void wrong_operation(void) {
    if (rank == 0) MPI_Bcast(&number, 1, MPI_INT, 0, WORLD); // the bcast
    if (rank == 1) MPI_Reduce(&number, large, 1, MPI_INT, MPI_SUM, 0, WORLD); // the reduce
}

static void wrong_root(void) { MPI_Bcast(&number, 1, MPI_INT, rank, WORLD); }

static void wrong_operator(void) {
    MPI_Allreduce(&number, large, 1, MPI_INT, rank ? MPI_SUM : MPI_MAX, WORLD);
}

static void wrong_size(void) { MPI_Bcast(large, 1 + rank, MPI_INT, 0, WORLD); }

static void wrong_elements(void) {
    MPI_Bcast(rank ? (void *)large : reals, 1, rank ? MPI_INT : MPI_FLOAT, 0, WORLD);
}

static void wrong_blocks(void) {
    int ones[] = {1, 1}, places[] = {0, 1}, bytes[] = {0, 4};
    MPI_Datatype ints[] = {MPI_INT, MPI_INT}, floats[] = {MPI_FLOAT, MPI_FLOAT};
    MPI_Gatherv(large, 1, MPI_INT, reals, ones, places, MPI_FLOAT, 0, WORLD); // the v form
    MPI_Alltoallw(large, ones, bytes, ints, reals, ones, bytes, floats, WORLD); // the w form
    MPI_Scatterv(large, ones, places, MPI_INT, large + 4, 1 + rank, MPI_INT, 0, WORLD); // the roomy block
}

static void changed_in_flight(void) {
    MPI_Request requests[3];
    MPI_Ibcast(large, 4, MPI_INT, 0, WORLD, &requests[0]); // the nonblocking bcast
    MPI_Allreduce_init(large + 4, large + 8, 4, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[1]); // the persistent sum
    MPI_Recv_init(large + 12, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[2]); // the persistent receive
    large[3] = large[11] = large[15] = 5;
    MPI_Startall(2, requests + 1);
    large[11] = large[15] = 6;
    MPI_Send(large + 16, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[1]), MPI_Request_free(&requests[2]);
}

static void bcast_then_send(void) {
    MPI_Request request;
    if (rank == 1) MPI_Recv(large, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Ibcast(&number, 1, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    if (rank == 0) MPI_Send(large, 1, MPI_INT, 1, 0, WORLD);
}

static void impatient(void) {
    MPI_Request request;
    int is_done = 1;
    if (rank == 0) MPI_Isend(&number, 1, MPI_INT, 1, 0, WORLD, &request); // the slow send
    for (int tries = 0; rank == 0 && tries < 50; tries++) MPI_Test(&request, &is_done, IGNORE), usleep(2000);
    if (!is_done) MPI_Abort(WORLD, 3);
    MPI_Barrier(WORLD);
    if (rank == 1) MPI_Recv(large, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void changed_then_dies(void) {
    MPI_Request request;
    if (rank == 1) return;
    MPI_Isend(large, 4, MPI_INT, 1, 0, WORLD, &request); // the last send
    large[3]++;
    abort();
}

static void lone_collective(void) {
    if (rank == 0) MPI_Bcast(&number, 1, MPI_INT, 0, WORLD); // the lone bcast
}

static void short_buffers(void) {
    int *three = calloc(3, sizeof *three);
    if (rank == 0) MPI_Send(large, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(three, 4, MPI_INT, 0, 0, WORLD, IGNORE); // the roomy receive
    MPI_Gather(large, 2, MPI_INT, three, 2, MPI_INT, 0, WORLD); // the gather
    free(three);
}

static void leak(void) {
    MPI_Comm copy;
    MPI_Datatype pair;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Type_contiguous(2, MPI_INT, &pair);
}

static void correct_one_sided(void) {
    MPI_Win win;
    MPI_Request request;
    MPI_Win_create(large, sizeof large / 2, sizeof *large, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(large + LARGE / 2, LARGE / 2, MPI_INT, next, 0, LARGE / 2, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    MPI_Rget(large + LARGE / 2, LARGE / 2, MPI_INT, next, 0, LARGE / 2, MPI_INT, win, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Win_unlock(next, win);
    MPI_Win_free(&win);
}

static void correct(void) {
    MPI_Request requests[3];
    MPI_Datatype column;
    int *block = malloc(sizeof *block), is_done = 0;
    correct_one_sided();
    // Other datatypes with the same signature, a longer receive, and two sends from one buffer.
    MPI_Type_vector(2, 1, 3, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Isend(large, 1, column, next, 0, WORLD, &requests[0]);
    MPI_Isend(large, 1, MPI_2INT, next, 1, WORLD, &requests[1]);
    MPI_Irecv(large + 8, 4, MPI_INT, next, 1, WORLD, &requests[2]);
    MPI_Recv(large + 12, 8, MPI_BYTE, next, 0, WORLD, IGNORE);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Gather(large, 1, column, rank ? NULL : large + 8, rank ? 0 : 2, MPI_INT, 0, WORLD);
    // The halves of an exchange may interleave, or be the same if one goes nowhere.
    MPI_Sendrecv(large, 1, column, next, 7, large + 1, 1, column, next, 7, WORLD, IGNORE);
    MPI_Sendrecv(large, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 8, large, 1, MPI_INT,
                 rank ? 0 : MPI_PROC_NULL, 8, WORLD, IGNORE);
    MPI_Type_free(&column);
    // A buffer is the program's again once it knows, in any way, that the send is over.
    *block = 1;
    MPI_Isend(block, 1, MPI_INT, next, 2, WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Isend(&number, 1, MPI_INT, next, 3, WORLD, &requests[1]);
    MPI_Recv(large, 1, MPI_INT, next, 2, WORLD, IGNORE);
    MPI_Recv(large, 1, MPI_INT, next, 3, WORLD, IGNORE);
    while (!is_done) MPI_Request_get_status(requests[1], &is_done, IGNORE);
    number++;
    MPI_Wait(&requests[1], IGNORE);
    MPI_Barrier(WORLD);
    MPI_Sendrecv_replace(block, 1, MPI_INT, next, 4, next, 4, WORLD, IGNORE);
    free(block);
    // A cancelled message is not unreceived, and a buffered send does not wait.
    MPI_Isend(&number, 1, MPI_INT, next, 5, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(&number, 1, MPI_INT, next, 6, WORLD);
    MPI_Buffer_flush();
    MPI_Recv(&number, 1, MPI_INT, next, 6, WORLD, IGNORE);
}

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(both_send_first), SCENE(wrong_type),     SCENE(changed_buffer),
        SCENE(overlap),         SCENE(never_waits),    SCENE(never_receives),
        SCENE(wrong_operation), SCENE(wrong_root),     SCENE(wrong_operator),
        SCENE(wrong_size),      SCENE(wrong_elements), SCENE(lone_collective),
        SCENE(short_buffers),   SCENE(leak),           SCENE(correct),
        SCENE(wrong_blocks),    SCENE(impatient),      SCENE(changed_in_flight),
        SCENE(bcast_then_send), SCENE(changed_then_dies), SCENE(overlap_in_one_call), {0},
    };
    return play(argc, argv, scenes);
}
