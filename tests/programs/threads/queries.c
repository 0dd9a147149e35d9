// The questions that OpenMP threads ask are safe at once, even at MPI_THREAD_FUNNELED.
// ranks: 1
// cflags: -pthread
#include <pthread.h>

#include "../check.h"

static void *ask(void *unused) {
    for (int i = 0; i < 10000; i++) {
        int rank, size, is_main;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Is_thread_main(&is_main);
        CHECK(rank == 0 && size == 1 && !is_main);
    }
    return unused;
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, ask, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    MPI_Finalize();
}
