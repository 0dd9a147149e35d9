// Every form of MPI_Sendrecv shifts data round a ring, and MPI_PROC_NULL ends a line.
// ranks: 1 2 3
#include "messages.h"

static int out[LARGE], in[LARGE];

#define CHECK_SHIFT(EXCHANGE, result)                                                              \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        MPI_Status status;                                                                         \
        fill(out, count, ++tag + rank);                                                            \
        EXCHANGE;                                                                                  \
        if (request != MPI_REQUEST_NULL)                                                           \
            MPI_Wait(&request, &status);                                                           \
        CHECK(describes(&status, left, tag, count) && holds(result, count, tag + left));           \
    } while (0)
#define APART out, count, MPI_INT, right, tag, in, LARGE, MPI_INT, left, tag, WORLD
#define IN_PLACE out, count, MPI_INT, right, tag, left, tag, WORLD

static void shift(int count) {
    int tag = 0;
    CHECK_SHIFT(MPI_Sendrecv(APART, &status), in);
    CHECK_SHIFT(MPI_Sendrecv_c(APART, &status), in);
    CHECK_SHIFT(MPI_Isendrecv(APART, &request), in);
    CHECK_SHIFT(MPI_Isendrecv_c(APART, &request), in);
    CHECK_SHIFT(MPI_Sendrecv_replace(IN_PLACE, &status), out);
    CHECK_SHIFT(MPI_Sendrecv_replace_c(IN_PLACE, &status), out);
    CHECK_SHIFT(MPI_Isendrecv_replace(IN_PLACE, &request), out);
    CHECK_SHIFT(MPI_Isendrecv_replace_c(IN_PLACE, &request), out);
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    shift(0);
    shift(5);
    shift(LARGE);

    int value = rank, above = right ? right : MPI_PROC_NULL, below = rank ? left : MPI_PROC_NULL;
    MPI_Status status;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, above, 0, below, 0, WORLD, &status);
    CHECK_EQ(value, rank ? left : 0);
    CHECK(rank ? describes(&status, left, 0, 1) : describes(&status, below, MPI_ANY_TAG, 0));

    MPI_Sendrecv(NULL, 0, MPI_DATATYPE_NULL, right, 1, NULL, 0, MPI_DATATYPE_NULL, left, 1, WORLD,
                 &status);
    CHECK(describes(&status, left, 1, 0));
    MPI_Finalize();
}
