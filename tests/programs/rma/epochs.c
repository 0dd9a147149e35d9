// Puts, gets and accumulates of every size are complete when any kind of epoch ends.
// ranks: 1 2 3
#include "windows.h"

enum { FENCE, POST_WAIT, POST_TEST, LOCK, LOCK_ALL, FLUSH, FLUSH_ALL, STYLES };
enum { MOST = 40000 };

static void begin(int style, MPI_Win win) {
    if (style == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    } else if (style == POST_WAIT || style == POST_TEST) {
        MPI_Group origins = group_of(left), targets = group_of(right);
        int assertion = style == POST_TEST ? MPI_MODE_NOCHECK : 0;
        MPI_Win_post(origins, assertion, win);
        if (assertion)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_start(targets, assertion, win);
        MPI_Group_free(&origins), MPI_Group_free(&targets);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        if (style == LOCK)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, win);
        else if (style == LOCK_ALL)
            MPI_Win_lock_all(0, win);
    }
}

static void end(int style, MPI_Win win) {
    switch (style) {
    case FENCE: MPI_Win_fence(MPI_MODE_NOSUCCEED, win); return;
    case POST_WAIT: MPI_Win_complete(win), MPI_Win_wait(win); return;
    case POST_TEST:
        MPI_Win_complete(win);
        for (int is_over = 0; !is_over;)
            MPI_Win_test(win, &is_over);
        return;
    case LOCK: MPI_Win_unlock(right, win); break;
    case LOCK_ALL: MPI_Win_unlock_all(win); break;
    case FLUSH: MPI_Win_flush(right, win); break;
    case FLUSH_ALL: MPI_Win_flush_all(win); break;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
}

static void expect(const int *values, int count, int owner, int times) {
    for (int i = 0; i < count; i++)
        CHECK_EQ(values[i], times * (owner + i + count));
    CHECK_EQ(values[count], -1);
}

static void exchange(struct window *it, int style, int count) {
    static int ours[MOST], fetched[MOST + 1];
    int *part = it->base;
    MPI_Aint at = it->start[right];
    MPI_Win win = it->win;
    for (int i = 0; i < count; i++)
        ours[i] = rank + i + count;
    part[count] = fetched[count] = -1;

    begin(style, win);
    if (style % 2)
        MPI_Put(ours, count, MPI_INT, right, at, count, MPI_INT, win);
    else
        MPI_Put_c(ours, count, MPI_INT, right, at, count, MPI_INT, win);
    end(style, win);
    expect(part, count, left, 1);

    begin(style, win);
    MPI_Accumulate(ours, count, MPI_INT, right, at, count, MPI_INT, MPI_SUM, win);
    MPI_Accumulate_c(ours, count, MPI_INT, right, at, count, MPI_INT, MPI_SUM, win);
    MPI_Get_accumulate(ours, count, MPI_INT, fetched, count, MPI_INT, right, at, count, MPI_INT,
                       MPI_SUM, win);
    end(style, win);
    expect(fetched, count, rank, 3);
    expect(part, count, left, 4);

    begin(style, win);
    if (style % 3 == 0)
        MPI_Get(fetched, count, MPI_INT, right, at, count, MPI_INT, win);
    else if (style % 3 == 1)
        MPI_Get_c(fetched, count, MPI_INT, right, at, count, MPI_INT, win);
    else
        MPI_Get_accumulate_c(NULL, 0, MPI_DATATYPE_NULL, fetched, count, MPI_INT, right, at, count,
                             MPI_INT, MPI_NO_OP, win);
    end(style, win);
    expect(fetched, count, rank, 4);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    // Both sides of where a put leaves the batch, and of where an accumulate is cut.
    const int counts[] = {0, 1, 2048, 2049, 8180, 8181, MOST};
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
        struct window it = open_window(flavor, (MOST + 1) * sizeof(int));
        for (int style = 0; style < STYLES; style++) {
            if (style == FLUSH)
                MPI_Win_lock_all(MPI_MODE_NOCHECK, it.win);
            for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
                exchange(&it, style, counts[i]);
        }
        MPI_Win_unlock_all(it.win);
        close_window(&it);
    }
    MPI_Finalize();
}
