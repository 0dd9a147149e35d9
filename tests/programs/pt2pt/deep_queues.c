// Hundreds of receives and messages on several communicators meet as MPI's rule says, whichever side
// is ahead, and a receive changes no byte beyond its message. A network that matches holds only so
// many of either, and may know only part of the envelope.
// ranks: 2
#include <limits.h>
#include <string.h>

#include "../check.h"

enum { COUNT = 400, COMMS = 6, ROOM = 1500, UNTOUCHED = -1, ROUNDS = 6 };
static const int TAGS[] = {0, 1, 1 << 24, (1 << 30) + 1, INT_MAX};

static struct { int comm, tag, len, is_taken; } messages[COUNT];
static struct { int comm, source, tag, room, message; } receives[COUNT];
static int out[COUNT][ROOM], in[COUNT][ROOM];
static MPI_Request requests[COUNT];
static MPI_Comm comms[COMMS];

static int below(int limit) {
    static unsigned seed = 1;
    return (seed = seed * 1103515245 + 12345) / 65536 % limit;
}

// With one sender, the outcome does not depend on timing.
static void plan(int has_wildcards) {
    for (int i = 0; i < COUNT; i++) {
        messages[i].comm = below(COMMS), messages[i].tag = TAGS[below(5)];
        messages[i].len = below(4) ? below(4) : below(ROOM), messages[i].is_taken = 0;
        for (int j = 0; j < messages[i].len; j++)
            out[i][j] = i * ROOM + j;
    }
    for (int i = 0; i < COUNT; i++) {
        receives[i].comm = below(COMMS), receives[i].room = below(8) ? ROOM : 2, receives[i].message = -1;
        receives[i].source = has_wildcards && !below(6) ? MPI_ANY_SOURCE : 1;
        receives[i].tag = has_wildcards && !below(6) ? MPI_ANY_TAG : TAGS[below(5)];
        for (int m = 0; m < COUNT && receives[i].message < 0; m++)
            if (!messages[m].is_taken && messages[m].comm == receives[i].comm &&
                (receives[i].tag == MPI_ANY_TAG || receives[i].tag == messages[m].tag))
                messages[m].is_taken = 1, receives[i].message = m;
    }
}

static void start_all(int rank) {
    memset(in, UNTOUCHED, sizeof in);
    for (int i = 0; i < COUNT; i++)
        if (rank == 0)
            MPI_Irecv(in[i], receives[i].room, MPI_INT, receives[i].source, receives[i].tag,
                      comms[receives[i].comm], &requests[i]);
        else
            (i % 7 ? MPI_Isend : MPI_Issend)(out[i], messages[i].len, MPI_INT, 0, messages[i].tag,
                                             comms[messages[i].comm], &requests[i]);
}

static void check_receive(int i) {
    MPI_Status status;
    int m = receives[i].message, len = 0, was_cancelled;
    if (m < 0) {
        MPI_Cancel(&requests[i]);
        MPI_Wait(&requests[i], &status);
        MPI_Test_cancelled(&status, &was_cancelled);
        CHECK(was_cancelled);
    } else {
        len = messages[m].len < receives[i].room ? messages[m].len : receives[i].room;
        CHECK_CLASS(MPI_Wait(&requests[i], &status), len < messages[m].len ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        CHECK_EQ(status.MPI_TAG, messages[m].tag);
    }
    for (int j = 0; j < ROOM; j++)
        CHECK_EQ(in[i][j], j < len ? out[m][j] : UNTOUCHED);
}

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int round = 0; round < ROUNDS; round++) {
        plan(round / 3);
        // Rank 0 goes first, then rank 1, and then they race.
        int is_ahead = round % 3 == rank;
        if (is_ahead)
            start_all(rank);
        MPI_Barrier(MPI_COMM_WORLD);
        if (!is_ahead)
            start_all(rank);
        for (int i = COUNT; rank == 0 && i-- > 0;)
            check_receive(i);
        for (int m = 0; rank == 0 && m < COUNT; m++)
            if (!messages[m].is_taken) {
                MPI_Recv(in[0], ROOM, MPI_INT, 1, MPI_ANY_TAG, comms[messages[m].comm], MPI_STATUS_IGNORE);
                CHECK(memcmp(in[0], out[m], messages[m].len * sizeof(int)) == 0);
            }
        MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    return MPI_Finalize();
}
