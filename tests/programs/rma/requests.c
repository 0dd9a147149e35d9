// When a one-sided request or a local flush completes, its buffers are the program's again.
// ranks: 1 3
#include "windows.h"

enum { MOST = 50000 };
static int ours[MOST], fetched[MOST];

static void set(int count, int value) {
    for (int i = 0; i < count; i++)
        ours[i] = value + i;
}

static void finish(MPI_Request *request, int count) {
    for (int is_done = 0; !is_done;)
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
    memset(ours, 0xff, count * sizeof *ours);
}

static void expect(int count, int value, int step) {
    for (int i = 0; i < count; i++)
        CHECK_EQ(fetched[i], value + step * i);
}

static void try_requests(MPI_Win win, MPI_Aint at, int n) {
    MPI_Request request;
    set(n, 1), MPI_Rput(ours, n, MPI_INT, right, at, n, MPI_INT, win, &request);
    finish(&request, n), MPI_Win_flush(right, win);
    MPI_Rget(fetched, n, MPI_INT, right, at, n, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE), expect(n, 1, 1);

    set(n, 2), MPI_Rput_c(ours, n, MPI_INT, right, at, n, MPI_INT, win, &request);
    MPI_Request_free(&request), MPI_Win_flush(right, win);
    set(n, 10), MPI_Raccumulate(ours, n, MPI_INT, right, at, n, MPI_INT, MPI_SUM, win, &request);
    finish(&request, n);
    set(n, 20), MPI_Raccumulate_c(ours, n, MPI_INT, right, at, n, MPI_INT, MPI_SUM, win, &request);
    finish(&request, n);
    set(n, 5), MPI_Rget_accumulate(ours, n, MPI_INT, fetched, n, MPI_INT, right, at, n, MPI_INT,
                                   MPI_REPLACE, win, &request);
    finish(&request, n), expect(n, 32, 3);
    MPI_Rget_accumulate_c(NULL, 0, MPI_INT, fetched, n, MPI_INT, right, at, n, MPI_INT, MPI_NO_OP,
                          win, &request);
    finish(&request, n), expect(n, 5, 1);

    set(n, 6), MPI_Put(ours, n, MPI_INT, right, at, n, MPI_INT, win);
    MPI_Win_flush_local(right, win), set(n, 0), MPI_Win_flush(right, win);
    MPI_Rget_c(fetched, n, MPI_INT, right, at, n, MPI_INT, win, &request);
    MPI_Win_flush_all(win), expect(n, 6, 1), finish(&request, n);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
        struct window it = open_window(flavor, sizeof ours);
        MPI_Request late[2];
        MPI_Win_lock_all(0, it.win);
        try_requests(it.win, it.start[right], 3);
        try_requests(it.win, it.start[right], MOST);
        MPI_Rget(fetched, 1, MPI_INT, right, it.start[right], 1, MPI_INT, it.win, &late[0]);
        MPI_Rput(ours, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, it.win, &late[1]);
        MPI_Win_unlock_all(it.win);
        close_window(&it);
        CHECK_EQ(MPI_Waitall(2, late, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    }
    MPI_Finalize();
}
