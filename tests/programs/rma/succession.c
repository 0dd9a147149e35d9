// Windows that follow each other, among the same ranks and among others, get nothing of each other's.
// ranks: 2 4
// flags: --mca mpi_win_keep_queues true
// flags: --mca btl_sm_single_copy false
#include "windows.h"

enum { WORDS = 3000, ROUNDS = 40 };

// Each rank adds to all of its neighbour's words, which is enough to go by a queue.
static void use_a_window(MPI_Comm comm, int is_dynamic, int round) {
    static int words[2][WORDS], addends[WORDS];
    int me, ranks, *part = words[round % 2], *idle = words[1 - round % 2];
    MPI_Aint starts[16] = {0}, start;
    MPI_Win win;
    MPI_Comm_rank(comm, &me), MPI_Comm_size(comm, &ranks);
    for (int i = 0; i < WORDS; i++)
        part[i] = i, idle[i] = -1, addends[i] = round;
    if (is_dynamic) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
        MPI_Win_attach(win, part, sizeof words[0]);
        MPI_Get_address(part, &start);
        MPI_Allgather(&start, 1, MPI_AINT, starts, 1, MPI_AINT, comm);
    } else {
        MPI_Win_create(part, sizeof words[0], 1, MPI_INFO_NULL, comm, &win);
    }
    int next = (me + 1) % ranks, times = 1 + round % 3;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    for (int i = 0; i < times; i++)
        MPI_Accumulate(addends, WORDS, MPI_INT, next, starts[next], WORDS, MPI_INT, MPI_SUM, win);
    MPI_Win_unlock(next, win);
    MPI_Win_free(&win);
    for (int i = 0; i < WORDS; i++) {
        CHECK_EQ(part[i], i + times * round);
        CHECK_EQ(idle[i], -1);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    MPI_Comm comms[4] = {MPI_COMM_WORLD};
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &comms[2]);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 || rank == size - 1, rank, &comms[3]);
    // In the last rounds, only some of the world's ranks have had another window in between.
    int order[] = {0, 0, 0, 1, 1, 2, 3, 2, 2, 0};
    for (int round = 0; round < ROUNDS; round++) {
        use_a_window(comms[order[round % 10]], round % 7 < 3, round);
        if (round >= 30 && rank < 2)
            use_a_window(comms[2], 0, round);
    }
    for (int i = 1; i < 4; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Finalize();
}
