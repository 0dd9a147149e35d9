// Once the main thread has exited, peers still find a rank's shared memory, and can wake it.
// ranks: 3
#include "../check.h"
#include <pthread.h>
#include <unistd.h>

static pthread_t main_thread;

static void *work(void *unused) {
    static int numbers[1 << 16];
    int provided, rank, size, *shared;
    MPI_Win win;
    pthread_join(main_thread, NULL);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int root = 0; root < size; root++) {
        // The others fall asleep meanwhile.
        usleep(rank == root ? 100000 : 0);
        numbers[65535] = rank;
        MPI_Bcast(numbers, 1 << 16, MPI_INT, root, MPI_COMM_WORLD);
        CHECK_EQ(numbers[65535], root);
    }
    MPI_Win_allocate_shared(sizeof *shared, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &win);
    MPI_Win_free(&win);
    exit(MPI_Finalize());
    return unused;
}

int main(void) {
    pthread_t worker;
    main_thread = pthread_self();
    CHECK_EQ(pthread_create(&worker, NULL, work, NULL), 0);
    pthread_exit(NULL);
}
