// A correct program whose threads hand the library's memory to each other in every way they can.
#include <pthread.h>

#include "../../programs/check.h"

enum { THREADS = 3, ROUNDS = 10, LONG = 20000 };
static MPI_Comm comms[THREADS];
static int rank;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void exchange(MPI_Comm comm, int count) {
    int *out = calloc(count, sizeof *out), *in = malloc(count * sizeof *in);
    MPI_Request requests[2];
    out[count - 1] = rank;
    MPI_Irecv(in, count, MPI_INT, 1 - rank, 0, comm, &requests[0]);
    MPI_Isend(out, count, MPI_INT, 1 - rank, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK_EQ(in[count - 1], 1 - rank);
    free(out), free(in);
}

static void reduce(MPI_Comm comm) {
    int sum = 1;
    MPI_Op op;
    MPI_Request request;
    MPI_Op_create(add, 1, &op);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, comm, &request);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQ(sum, 4);
}

static void put(MPI_Comm comm) {
    int *cell, seven = 7;
    MPI_Win win;
    MPI_Alloc_mem(sizeof *cell, MPI_INFO_NULL, &cell);
    MPI_Win_create(cell, sizeof *cell, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&seven, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(*cell, 7);
    MPI_Win_free(&win);
    MPI_Free_mem(cell);
}

static void *work(void *parent) {
    for (int round = 0; round < ROUNDS; round++) {
        int ignored;
        MPI_Comm comm;
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
        MPI_Comm_dup_with_info(*(MPI_Comm *)parent, info, &comm);
        MPI_Info_free(&info);
        CHECK_CLASS(MPI_Error_class(-1, &ignored), MPI_ERR_ARG);
        exchange(comm, round % 2 ? LONG : 1);
        reduce(comm);
        put(comm);
        MPI_Comm_free(&comm);
    }
    return NULL;
}

int main(void) {
    int provided;
    pthread_t threads[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        pthread_create(&threads[i], NULL, work, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
    return MPI_Finalize();
}
