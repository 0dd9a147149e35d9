// Threads exchange messages at once, and one that waits never keeps the others out.
// ranks: 1 2
// cflags: -pthread
#include <pthread.h>
#include <unistd.h>

#include "../pt2pt/messages.h"

enum { THREADS = 4, ROUNDS = 100 };

static void *exchange(void *argument) {
    int tag = (int)(intptr_t)argument, is_main;
    int *out = malloc(2 * LARGE * sizeof(int)), *in = out + LARGE;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    for (int round = 0; round < ROUNDS; round++) {
        int count = round % 25 ? round : LARGE;
        MPI_Request send;
        MPI_Message message;
        fill(out, count, round + tag);
        MPI_Issend(out, count, MPI_INT, right, tag, WORLD, &send);
        MPI_Mprobe(left, tag, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        CHECK(holds(in, count, round + tag));
        // An error belongs to the thread that made it.
        CHECK_CLASS(MPI_Send(out, 1, MPI_INT, size, 0, WORLD), MPI_ERR_RANK);
    }
    free(out);
    return NULL;
}

static MPI_Status waited;

static void *wait_for(void *request) {
    MPI_Wait(request, &waited);
    return NULL;
}

// Returns once the new thread has had time to fall asleep in MPI_Wait.
static pthread_t start_waiting(MPI_Request request) {
    static MPI_Request own_copy;
    pthread_t thread;
    own_copy = request;
    pthread_create(&thread, NULL, wait_for, &own_copy);
    usleep(30000);
    return thread;
}

static void a_sleeper_is_woken(void) {
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
    pthread_t thread = start_waiting(request);
    MPI_Send(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF);
    pthread_join(thread, NULL);
    CHECK(describes(&waited, 0, 1, 0) && !was_cancelled(&waited));

    MPI_Irecv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
    thread = start_waiting(request);
    MPI_Cancel(&request);
    pthread_join(thread, NULL);
    CHECK(was_cancelled(&waited));
}

int main(void) {
    int provided, queried;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Query_thread(&queried);
    CHECK(provided == MPI_THREAD_MULTIPLE && queried == provided);
    join_ring();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, exchange, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    a_sleeper_is_woken();
    MPI_Finalize();
}
