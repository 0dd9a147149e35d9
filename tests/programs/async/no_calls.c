// Transfers, collectives, passive targets and the shared file pointer advance with no MPI call.
// ranks: 3
// flags: --mca mpi_async_progress 1 -x LEVEL=single --mca btl_sm_single_copy false
// flags: --mca mpi_async_progress 1 -x LEVEL=multiple
// flags: --mca mpi_async_progress 1 -x LEVEL=session
// flags: --mca mpi_async_progress 1 -x LEVEL=funneled --mca pml cm
#include "outside.h"

static int mine[LONG], theirs[LONG];

static void fill(void) {
    next_scene();
    for (int i = 0; i < LONG; i++) mine[i] = i + rank + scene, theirs[i] = -1;
}

static void expect(int ranks, int sum_of_ranks) {
    for (int i = 0; i < LONG; i++) CHECK_EQ(theirs[i], ranks * (i + scene) + sum_of_ranks);
}

// The peer begins only when rank 0 has left MPI, so nothing can be done in the starting call.
static void transfer(int zero_sends) {
    MPI_Request request;
    fill();
    if (rank == 0) {
        if (zero_sends)
            MPI_Isend(mine, LONG, MPI_INT, 1, 0, comm, &request);
        else
            MPI_Irecv(theirs, LONG, MPI_INT, 1, 0, comm, &request);
        raise_flag();
        await_flag(1);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        await_flag(0);
        if (zero_sends)
            MPI_Recv(theirs, LONG, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        else
            MPI_Ssend(mine, LONG, MPI_INT, 0, 0, comm);
        raise_flag();
    }
    if (rank == zero_sends) expect(1, !rank);
}

// No rank is inside MPI. Looking at the buffer is only for a test.
static void ring(void) {
    MPI_Request requests[2];
    int left = (rank + size - 1) % size;
    fill();
    MPI_Irecv(theirs, LONG, MPI_INT, left, 0, comm, &requests[0]);
    MPI_Isend(mine, LONG, MPI_INT, (rank + 1) % size, 0, comm, &requests[1]);
    while (((volatile int *)theirs)[LONG - 1] < 0) usleep(500);
    raise_flag();
    for (int other = 0; other < size; other++) await_flag(other);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    expect(1, left);
}

// The last rank starts last, and needs several steps of all the others.
static void allreduce(MPI_Request persistent) {
    MPI_Request request = persistent;
    int last = size - 1;
    fill();
    for (int other = 0; rank == last && other < last; other++) await_flag(other);
    if (persistent == MPI_REQUEST_NULL)
        MPI_Iallreduce(mine, theirs, LONG, MPI_INT, MPI_SUM, comm, &request);
    else
        MPI_Start(&request);
    if (rank == last) MPI_Wait(&request, MPI_STATUS_IGNORE);
    raise_flag();
    await_flag(last);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(size, size * last / 2);
}

static void stay_out_while_others(void (*work)(void *), void *object) {
    fill();
    if (rank != 0) {
        await_flag(0);
        work(object);
    }
    raise_flag();
    for (int other = 1; other < size; other++) await_flag(other);
    MPI_Barrier(comm);
}

static void accumulate(void *window) {
    MPI_Win win = *(MPI_Win *)window;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Accumulate(mine, LONG, MPI_INT, 0, 0, LONG, MPI_INT, MPI_SUM, win);
    MPI_Win_flush(0, win);
    MPI_Get(theirs, LONG, MPI_INT, 0, 0, LONG, MPI_INT, win);
    MPI_Win_unlock(0, win);
    CHECK(theirs[LONG - 1] >= mine[LONG - 1]);
}

static void passive_target(void) {
    static int exposed[LONG];
    MPI_Win win;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, comm, &win);
    stay_out_while_others(accumulate, &win);
    MPI_Win_free(&win);
    memcpy(theirs, exposed, sizeof exposed);
    if (rank == 0) expect(size - 1, size * (size - 1) / 2);
}

static void append(void *file) {
    MPI_File_write_shared(*(MPI_File *)file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static void shared_pointer(void) {
    MPI_File file;
    MPI_Offset position;
    int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(comm, "shared", mode, MPI_INFO_NULL, &file);
    stay_out_while_others(append, &file);
    MPI_File_get_position_shared(file, &position);
    CHECK_EQ(position, (size - 1) * sizeof(int));
    MPI_File_close(&file);
}

int main(void) {
    MPI_Request persistent;
    start();
    transfer(1);
    transfer(0);
    ring();
    allreduce(MPI_REQUEST_NULL);
    MPI_Allreduce_init(mine, theirs, LONG, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &persistent);
    allreduce(persistent);
    allreduce(persistent);
    MPI_Request_free(&persistent);
    passive_target();
    shared_pointer();
    finish();
    return 0;
}
