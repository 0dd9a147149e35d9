// Accumulates of every form are atomic to each other and in order, and locks exclude.
// ranks: 1 2 5
#include "windows.h"

enum { ROUNDS = 100, WIDTH = 50 };

static long fetch(struct window *it) {
    long value;
    MPI_Fetch_and_op(NULL, &value, MPI_LONG, 0, it->start[0], MPI_NO_OP, it->win);
    MPI_Win_flush_local(0, it->win);
    return value;
}

static void count_together(struct window *it) {
    long ones[WIDTH], seen, guess, next, latest = -1;
    MPI_Aint at = it->start[0];
    for (int i = 0; i < WIDTH; i++)
        ones[i] = 1;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, it->win);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(ones, WIDTH, MPI_LONG, 0, at, WIDTH, MPI_LONG, MPI_SUM, it->win);
        MPI_Fetch_and_op(ones, &seen, MPI_LONG, 0, at, MPI_SUM, it->win);
        MPI_Win_flush_local_all(it->win);
        CHECK(seen > latest);
        latest = seen;
        do {
            guess = seen, next = guess + 1;
            MPI_Compare_and_swap(&next, &guess, &seen, MPI_LONG, 0, at, it->win);
            MPI_Win_flush(0, it->win);
        } while (seen != guess);
    }
    // This loop never waits on rank 0, and must still let the others finish.
    while (fetch(it) < 3 * ROUNDS * size) {
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(fetch(it), 3 * ROUNDS * size);
    MPI_Win_unlock(0, it->win);
    CHECK(rank != 0 || ((long *)it->base)[WIDTH - 1] == ROUNDS * size);
}

static void replace_in_order(struct window *it) {
    long values[ROUNDS], before[ROUNDS];
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, it->win);
    for (int i = 0; i < ROUNDS; i++) {
        values[i] = i * 7;
        MPI_Fetch_and_op(&values[i], &before[i], MPI_LONG, right, it->start[right], MPI_REPLACE,
                         it->win);
    }
    MPI_Win_unlock(right, it->win);
    for (int i = 1; i < ROUNDS; i++)
        CHECK_EQ(before[i], values[i - 1]);
}

// Writers raise two numbers one at a time, so a reader that got in between would see them differ.
static void take_turns(struct window *it) {
    long both[2];
    MPI_Aint at = it->start[0];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(round % 2 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, it->win);
        MPI_Get(both, 2, MPI_LONG, 0, at, 2, MPI_LONG, it->win);
        MPI_Win_flush(0, it->win);
        CHECK_EQ(both[0], both[1]);
        for (int i = 0; i < 2 && round % 2; i++) {
            both[i]++;
            MPI_Put(&both[i], 1, MPI_LONG, 0, at + i * sizeof(long), 1, MPI_LONG, it->win);
            if (i == 0)
                MPI_Win_flush(0, it->win);
        }
        MPI_Win_unlock(0, it->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank != 0 || ((long *)it->base)[1] == ROUNDS / 2 * size);
}

// The same, but the readers lock everyone, and the writers are at every rank.
static void read_all(struct window *it) {
    long both[2];
    for (int round = 0; round < ROUNDS / 2; round++) {
        int target = round % size;
        if ((round + rank) % 2) {
            MPI_Win_lock_all(0, it->win);
            MPI_Get(both, 2, MPI_LONG, target, it->start[target], 2, MPI_LONG, it->win);
            MPI_Win_unlock_all(it->win);
            CHECK_EQ(both[0], both[1]);
            continue;
        }
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, it->win);
        for (int i = 0; i < 2; i++) {
            both[i] = round * size + rank;
            MPI_Aint at = it->start[target] + i * sizeof(long);
            MPI_Put(&both[i], 1, MPI_LONG, target, at, 1, MPI_LONG, it->win);
            MPI_Win_flush(target, it->win);
        }
        MPI_Win_unlock(target, it->win);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    void (*const trials[])(struct window *) = {count_together, replace_in_order, take_turns,
                                               read_all};
    for (int trial = 0; trial < 4 * FLAVORS; trial++) {
        struct window it = open_window(trial % FLAVORS, WIDTH * sizeof(long));
        trials[trial / FLAVORS](&it);
        close_window(&it);
    }
    MPI_Finalize();
}
