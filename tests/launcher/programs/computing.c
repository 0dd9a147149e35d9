// Rank 0 reaches into each kind of window while rank 1 computes, and makes no MPI call until a file says that
// rank 0 has finished. Where the kernel refuses copies between processes, rank 1 calls MPI now and then.
#define _GNU_SOURCE
#include "../../programs/rma/windows.h"
#include <sys/uio.h>
#include <unistd.h>

enum { COUNT = 100000, BLOCKS = 9000, SINGLES = 3000, REGIONS = 200 };
enum { LOCK, LOCK_ALL, START, STYLES };

static int values[COUNT], fetched[COUNT], expected[3 * COUNT], places[BLOCKS], may_copy;

static int kernel_copies(void) {
    static int word;
    struct { struct iovec place; pid_t pid; } ours = {{&word, sizeof word}, getpid()}, theirs;
    MPI_Sendrecv(&ours, sizeof ours, MPI_BYTE, right, 0, &theirs, sizeof theirs, MPI_BYTE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int works = process_vm_readv(theirs.pid, &ours.place, 1, &theirs.place, 1, 0) > 0 &&
                process_vm_writev(theirs.pid, &ours.place, 1, &theirs.place, 1, 0) > 0;
    MPI_Allreduce(MPI_IN_PLACE, &works, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return works;
}

static void compute(void) {
    for (int flag; remove("finished") != 0; usleep(100))
        if (!may_copy)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void finish(void) { fclose(fopen("finished", "w")); }

// The part's first third is written whole, the second through an irregular type, and the last word by word.
static void write_all(MPI_Win win, MPI_Aint start, MPI_Datatype irregular) {
    MPI_Aint third = COUNT * sizeof(int);
    MPI_Put(values, COUNT, MPI_INT, 1, start, COUNT, MPI_INT, win);
    MPI_Put(values, BLOCKS, MPI_INT, 1, start + third, 1, irregular, win);
    for (int i = 0; i < SINGLES; i++) {
        MPI_Aint word = start + 2 * third + 3 * i * sizeof(int);
        MPI_Put(&values[i], 1, MPI_INT, 1, word, 1, MPI_INT, win);
        // These two give this result only if each is done once, and in order.
        MPI_Accumulate(&values[i], 1, MPI_INT, 1, word + sizeof(int), 1, MPI_INT, MPI_MAX, win);
        MPI_Accumulate(&values[i], 1, MPI_INT, 1, word + sizeof(int), 1, MPI_INT, MPI_SUM, win);
    }
}

static void read_back(MPI_Win win, MPI_Aint start, MPI_Datatype irregular) {
    MPI_Request request;
    MPI_Win_flush(1, win);
    memset(fetched, 0, sizeof fetched);
    MPI_Get(fetched, COUNT, MPI_INT, 1, start, COUNT, MPI_INT, win);
    MPI_Win_flush_local(1, win);
    CHECK(memcmp(fetched, values, sizeof values) == 0);
    memset(fetched, 0, sizeof fetched);
    MPI_Rget(fetched, BLOCKS, MPI_INT, 1, start + sizeof values, 1, irregular, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(memcmp(fetched, values, BLOCKS * sizeof(int)) == 0);
}

static void play(int flavor, int style, MPI_Datatype irregular) {
    struct window it = open_window(flavor, sizeof expected);
    MPI_Group other = group_of(!rank);
    if (rank == 1 && style == START)
        MPI_Win_post(other, 0, it.win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        style == LOCK       ? MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, it.win)
        : style == LOCK_ALL ? MPI_Win_lock_all(0, it.win)
                            : MPI_Win_start(other, 0, it.win);
        write_all(it.win, it.start[1], irregular);
        if (style != START)
            read_back(it.win, it.start[1], irregular);
        style == LOCK       ? MPI_Win_unlock(1, it.win)
        : style == LOCK_ALL ? MPI_Win_unlock_all(it.win)
                            : MPI_Win_complete(it.win);
        finish();
    } else {
        compute();
        if (style == START)
            MPI_Win_wait(it.win);
        CHECK(memcmp(it.base, expected, sizeof expected) == 0);
    }
    MPI_Group_free(&other);
    close_window(&it);
}

// An origin must learn of each attach by itself.
static void growing_window(void) {
    static int words[2 * REGIONS];
    MPI_Aint address;
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = REGIONS - 1; i >= 0; i--) {
        MPI_Win_attach(win, &words[2 * i], sizeof(int));
        MPI_Get_address(&words[2 * i], &address);
        MPI_Bcast(&address, 1, MPI_AINT, 1, MPI_COMM_WORLD);
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
            MPI_Put(&values[i], 1, MPI_INT, 1, address, 1, MPI_INT, win);
            MPI_Win_unlock(1, win);
            finish();
        } else {
            compute();
            CHECK_EQ(words[2 * i], values[i]);
        }
    }
    MPI_Win_free(&win);
}

int main(void) {
    MPI_Datatype irregular;
    MPI_Init(NULL, NULL);
    find_neighbours();
    may_copy = kernel_copies();
    for (int i = 0; i < COUNT; i++)
        expected[i] = values[i] = i + 1;
    for (int i = 0; i < BLOCKS; i++)
        expected[COUNT + (places[i] = 5 * i + i * i % 3)] = values[i];
    for (int i = 0; i < SINGLES; i++)
        expected[2 * COUNT + 3 * i] = values[i], expected[2 * COUNT + 3 * i + 1] = 2 * values[i];
    MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT, &irregular);
    MPI_Type_commit(&irregular);
    for (int flavor = 0; flavor < FLAVORS; flavor++)
        for (int style = 0; style < STYLES; style++)
            play(flavor, style, irregular);
    growing_window();
    MPI_Type_free(&irregular);
    if (rank == 0)
        puts(may_copy ? "while it computed" : "at its next call");
    MPI_Finalize();
}
