// A rank that never has to wait in its collectives still serves a peer's transfer.
// ranks: 2 3
#include <string.h>
#include <unistd.h>

#include "../check.h"

enum { BYTES = 1 << 20, MOST_CALLS = 4000 };
enum { ALLREDUCE, BCAST_AS_ROOT, BARRIER_ALONE, ALLREDUCE_ALONE, KINDS };

int main(void) {
    static char data[BYTES];
    int rank;
    volatile int *is_sent;
    MPI_Aint size;
    int unit;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // Rank 1 must learn that it may stop without any call that makes progress.
    MPI_Win_allocate_shared(rank ? 0 : KINDS * sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                            &is_sent, &win);
    MPI_Win_shared_query(win, 0, &size, &unit, &is_sent);
    if (rank == 0)
        memset((void *)is_sent, 0, size);

    for (int kind = 0; kind < KINDS; kind++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 1)
            MPI_Irecv(data, BYTES, MPI_BYTE, 0, kind, MPI_COMM_WORLD, &request);
        for (int i = 0; i < 6; i++)
            MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0) {
            usleep(10000);
            MPI_Isend(data, BYTES, MPI_BYTE, 1, kind, MPI_COMM_WORLD, &request);
        }
        int is_over = 0;
        for (int calls = 0; !is_over; calls++) {
            CHECK(calls < MOST_CALLS);
            if (rank == 0) {
                int is_done;
                MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
                is_sent[kind] = is_done;
            }
            if (rank == 1 || kind >= BARRIER_ALONE)
                usleep(2000);
            is_over = is_sent[kind];
            if (kind == ALLREDUCE)
                MPI_Allreduce(MPI_IN_PLACE, &is_over, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
            if (kind == BCAST_AS_ROOT)
                MPI_Bcast(&is_over, 1, MPI_INT, 1, MPI_COMM_WORLD);
            if (kind == BARRIER_ALONE)
                MPI_Barrier(MPI_COMM_SELF);
            if (kind == ALLREDUCE_ALONE)
                MPI_Allreduce(MPI_IN_PLACE, &is_over, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
}
