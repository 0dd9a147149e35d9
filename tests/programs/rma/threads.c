// Threads may share an epoch, and may each lock a window of their own.
// ranks: 2 3
#include "windows.h"
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 60, LARGE = 3000 };
static struct window common, own[THREADS];

static void *work(void *argument) {
    struct window *mine = argument;
    long one = 1, seen, latest = -1, block[LARGE] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Fetch_and_op(&one, &seen, MPI_LONG, 0, common.start[0], MPI_SUM, common.win);
        round % 2 ? MPI_Win_flush(0, common.win) : MPI_Win_flush_all(common.win);
        CHECK(seen > latest);
        latest = seen;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, mine->win);
        MPI_Get(block, LARGE, MPI_LONG, 0, mine->start[0], LARGE, MPI_LONG, mine->win);
        MPI_Win_flush(0, mine->win);
        block[LARGE - 1]++;
        MPI_Put(block, LARGE, MPI_LONG, 0, mine->start[0], LARGE, MPI_LONG, mine->win);
        MPI_Win_unlock(0, mine->win);
    }
    return NULL;
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    find_neighbours();
    for (int flavor = CREATE; flavor <= ALLOCATE; flavor++) {
        pthread_t threads[THREADS];
        common = open_window(flavor, sizeof(long));
        for (int i = 0; i < THREADS; i++)
            own[i] = open_window(i, LARGE * sizeof(long));
        MPI_Win_lock_all(0, common.win);
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, work, &own[i]);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        MPI_Win_unlock_all(common.win);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(rank != 0 || *(long *)common.base == THREADS * ROUNDS * size);
        for (int i = 0; i < THREADS; i++) {
            CHECK(rank != 0 || ((long *)own[i].base)[LARGE - 1] == ROUNDS * size);
            close_window(&own[i]);
        }
        close_window(&common);
    }
    MPI_Finalize();
}
