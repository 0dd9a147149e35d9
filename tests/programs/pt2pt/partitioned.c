// Partitions arrive one by one, however each side cuts the message, and pairs form in init order.
// ranks: 1 2
#include "messages.h"

static int out[2][LARGE], in[2][LARGE];

static int has_arrived(MPI_Request request, int partition) {
    int flag;
    MPI_Parrived(request, partition, &flag);
    return flag;
}

static void cut_differently(int count) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Psend_init(out[0], 5, count / 5, MPI_INT, right, 7, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in[0], 2, count / 2, MPI_INT, left, 7, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 1; round < 4; round++) {
        CHECK(has_arrived(requests[1], 0));
        MPI_Startall(2, requests);
        fill(out[0], count, round + rank);
        // The receiver's first half needs the sender's first three fifths.
        MPI_Pready_range(0, 1, requests[0]);
        MPI_Barrier(WORLD);
        CHECK(stays_pending(requests[1]) && !has_arrived(requests[1], 0));
        MPI_Barrier(WORLD);
        MPI_Pready(2, requests[0]);
        while (!has_arrived(requests[1], 0)) {}
        CHECK(holds(in[0], count / 2, round + left) && !has_arrived(requests[1], 1));
        CHECK_CLASS(MPI_Pready(2, requests[0]), MPI_ERR_ARG);
        CHECK_CLASS(MPI_Pready(5, requests[0]), MPI_ERR_ARG);
        // A call that fails marks none of its partitions.
        CHECK_CLASS(MPI_Pready_range(3, 5, requests[0]), MPI_ERR_ARG);
        CHECK_CLASS(MPI_Pready_list(3, (int[]){4, 3, 4}, requests[0]), MPI_ERR_ARG);
        CHECK_CLASS(MPI_Pready(0, requests[1]), MPI_ERR_REQUEST);
        CHECK_CLASS(MPI_Request_free(&requests[0]), MPI_ERR_REQUEST);
        MPI_Barrier(WORLD);
        CHECK_EQ(MPI_Pready_list(2, (int[]){4, 3}, requests[0]), MPI_SUCCESS);
        MPI_Waitall(2, requests, statuses);
        CHECK(describes(&statuses[1], left, 7, count) && holds(in[0], count, round + left));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void pair_in_order(void) {
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        fill(out[i], 4, i);
        MPI_Psend_init_c(out[i], 1, 4, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[i]);
        MPI_Precv_init_c(in[i], 4, 1, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[2 + i]);
    }
    MPI_Startall(4, requests);
    MPI_Pready(0, requests[1]);
    MPI_Pready(0, requests[0]);
    int flag;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    CHECK(!flag && holds(in[0], 4, 0) && holds(in[1], 4, 1));
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    cut_differently(0);
    cut_differently(10);
    cut_differently(LARGE);
    pair_in_order();
    MPI_Request request;
    CHECK_CLASS(MPI_Precv_init(in, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_INFO_NULL, &request),
                MPI_ERR_RANK);
    CHECK_CLASS(MPI_Psend_init(out, 1, 1, MPI_INT, right, 0, WORLD, (MPI_Info)WORLD, &request),
                MPI_ERR_INFO);
    MPI_Finalize();
}
