// Threads that are blocked, in any kind of call, sleep through other threads' messages, and each
// wakes for its own. It counts how often the kernel has switched to each of them.
// ranks: 1 2
// cflags: -pthread
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../pt2pt/messages.h"

enum { KINDS = 8, THREADS = 4 * KINDS, ROUNDS = 100 };

static struct sleeper {
    pthread_t thread;
    MPI_Comm comm;
    atomic_long id;
    long switches;
} sleepers[THREADS];

// Rank 0's threads block in this, and the last rank ends their waits with `release`.
static void *block(void *argument) {
    struct sleeper *sleeper = argument;
    MPI_Comm comm = sleeper->comm;
    MPI_Request request;
    MPI_Message message;
    int got = 0, index, last = size - 1;
    sleeper->id = syscall(SYS_gettid);
    switch ((sleeper - sleepers) % KINDS) {
    case 0:
        MPI_Ssend(&got, 1, MPI_INT, last, 0, comm);
        return NULL;
    case 1:
        MPI_Mprobe(last, 0, comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        break;
    case 2:
        MPI_Irecv(&got, 1, MPI_INT, last, 0, comm, &request);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
        break;
    case 3:
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        MPI_Recv(&got, 1, MPI_INT, last, 0, comm, MPI_STATUS_IGNORE);
        break;
    case 4:
        if (size == 1)
            goto receive;
        MPI_Allreduce(MPI_IN_PLACE, &got, 1, MPI_INT, MPI_SUM, comm);
        break;
    case 5:
        if (size == 1)
            goto receive;
        MPI_Ibcast(&got, 1, MPI_INT, last, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        break;
    default:
    receive:
        MPI_Recv(&got, 1, MPI_INT, last, 0, comm, MPI_STATUS_IGNORE);
    }
    CHECK_EQ(got, 7);
    return NULL;
}

static void release(int number) {
    MPI_Comm comm = sleepers[number].comm;
    MPI_Request request;
    int seven = 7;
    if (number % KINDS == 0) {
        MPI_Recv(&seven, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    } else if (number % KINDS == 4 && size > 1) {
        MPI_Allreduce(MPI_IN_PLACE, &seven, 1, MPI_INT, MPI_SUM, comm);
    } else if (number % KINDS == 5 && size > 1) {
        MPI_Ibcast(&seven, 1, MPI_INT, rank, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(&seven, 1, MPI_INT, 0, 0, comm);
    }
}

// How many of the threads have run, or wanted to, since the last call.
static int count_restless(void) {
    int restless = 0;
    for (struct sleeper *sleeper = sleepers; sleeper < sleepers + THREADS; sleeper++) {
        char line[256], state = '?';
        long switches = -1;
        while (!sleeper->id)
            usleep(1000);
        sprintf(line, "/proc/self/task/%ld/status", sleeper->id);
        FILE *status = fopen(line, "r");
        CHECK(status);
        while (fgets(line, sizeof line, status)) {
            sscanf(line, "State: %c", &state);
            sscanf(line, "voluntary_ctxt_switches: %ld", &switches);
        }
        fclose(status);
        CHECK(switches >= 0);
        restless += state != 'S' || switches != sleeper->switches;
        sleeper->switches = switches;
    }
    return restless;
}

static void round_trip(void) {
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
    MPI_Recv(NULL, 0, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank != 0)
        MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    join_ring();
    for (int number = 0; number < THREADS; number++) {
        MPI_Comm_dup(WORLD, &sleepers[number].comm);
        // After a few calls, a communicator's collectives wait on shared memory.
        for (int call = 0; number % KINDS == 4 && call < 8; call++)
            MPI_Barrier(sleepers[number].comm);
    }
    for (int number = 0; rank == 0 && number < THREADS; number++)
        pthread_create(&sleepers[number].thread, NULL, block, &sleepers[number]);
    // The poller may wake now and then for the deadlock detector.
    while (rank == 0 && count_restless() > 1)
        usleep(30000);

    for (int round = 0; round < ROUNDS; round++)
        round_trip();
    CHECK(rank != 0 || count_restless() <= THREADS / 4);
    round_trip();

    // Rank 0's main thread is outside MPI when each of these ends, so a sleeper must be polling.
    for (int turn = 0; turn < THREADS; turn++) {
        int number = turn * 5 % THREADS;
        if (rank == size - 1) {
            usleep(5000);
            release(number);
        }
        if (rank == 0)
            pthread_join(sleepers[number].thread, NULL);
    }
    for (int number = 0; number < THREADS; number++)
        MPI_Comm_free(&sleepers[number].comm);
    return MPI_Finalize();
}
