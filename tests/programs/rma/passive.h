// Rank 0 locks, writes and unlocks rank 1, which meanwhile is in some unrelated call.
#include "windows.h"
#include <unistd.h>

enum { RECEIVE, BARRIER, PROBES, SYNCS, ASLEEP_AT_LOCK, FINALIZE };
enum { COUNT = 30000 };

static void play(struct window *it, int scene) {
    static int values[COUNT];
    volatile int *last = (int *)it->base + COUNT - 1;
    int flag = 0;
    if (scene == ASLEEP_AT_LOCK && rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, it->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        values[COUNT - 1] = 100 + scene;
        if (scene == ASLEEP_AT_LOCK)
            usleep(20000);
        else
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, it->win);
        MPI_Put(values, COUNT, MPI_INT, 1, it->start[1], COUNT, MPI_INT, it->win);
        MPI_Win_unlock(1, it->win);
        if (scene == RECEIVE || scene == PROBES)
            MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (scene == SYNCS) {
        while (*last != 100 + scene)
            MPI_Win_sync(it->win);
    } else if (scene == ASLEEP_AT_LOCK) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, it->win);
        MPI_Win_unlock(1, it->win);
    } else if (scene == RECEIVE || scene == PROBES) {
        while (scene == PROBES && !flag)
            MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (scene == BARRIER)
        MPI_Barrier(MPI_COMM_WORLD);
    if (scene == FINALIZE)
        MPI_Finalize();
    CHECK(rank == 0 || *last == 100 + scene);
}

// Each rank waits for the other's access, and neither flushes its own.
static void never_flush(struct window *it) {
    volatile int *first = it->base;
    int one = 1;
    MPI_Win_lock_all(0, it->win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Accumulate(&one, 1, MPI_INT, right, it->start[right], 1, MPI_INT, MPI_SUM, it->win);
    while (*first == 0)
        MPI_Win_sync(it->win);
    MPI_Win_unlock_all(it->win);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
        struct window it = open_window(flavor, COUNT * sizeof(int));
        for (int scene = 0; scene < FINALIZE; scene++)
            play(&it, scene);
        never_flush(&it);
        close_window(&it);
    }
    static struct window never_freed;
    never_freed = open_window(CREATE, COUNT * sizeof(int));
    play(&never_freed, FINALIZE);
}
