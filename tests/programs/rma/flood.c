// An epoch may move far more than a rank can hold, even to a target that is slow to begin.
// ranks: 2
// flags: --mca pml_ob1_unexpected_limit 8g
#include "windows.h"
#include <sys/resource.h>
#include <unistd.h>

enum { COUNT = 2000, ROUNDS = 20000, ROOM = 48 << 20 };

static void cap_memory(void) {
    unsigned long pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm && fscanf(statm, "%lu", &pages) == 1);
    fclose(statm);
    rlim_t most = pages * sysconf(_SC_PAGESIZE) + ROOM;
    CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}), 0);
}

int main(void) {
    static int ones[COUNT] = {1};
    MPI_Init(NULL, NULL);
    find_neighbours();
    struct window it = open_window(CREATE, sizeof ones);
    MPI_Win_fence(0, it.win);
    cap_memory();
    if (rank == 1)
        usleep(200000);
    for (int round = 0; round < ROUNDS && rank == 0; round++)
        MPI_Accumulate(ones, COUNT, MPI_INT, 1, 0, COUNT, MPI_INT, MPI_REPLACE, it.win);
    MPI_Win_fence(0, it.win);
    CHECK_EQ(*(int *)it.base, rank);
    close_window(&it);
    MPI_Finalize();
}
