// Shared windows can be loaded and stored, and dynamic ones expose only what is attached.
// ranks: 1 3
#include "windows.h"
#include <stdint.h>

static void shared(void) {
    int *ours, *theirs, *first, unit;
    MPI_Aint bytes, wide_unit;
    MPI_Win win;
    // Rank 0 has nothing unless it is alone.
    int count = size == 1 ? 1 : rank;
    MPI_Win_allocate_shared_c(count * sizeof(int), 4, MPI_INFO_NULL, MPI_COMM_WORLD, &ours, &win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK_EQ(bytes, sizeof(int));
    CHECK_EQ(ours - first, rank * (rank - 1) / 2);
    MPI_Win_shared_query_c(win, size - 1, &bytes, &wide_unit, &theirs);
    CHECK_EQ(wide_unit, 4);
    MPI_Win_fence(0, win);
    if (rank == 0)
        theirs[0] = 42;
    MPI_Win_fence(0, win);
    CHECK(rank != size - 1 || ours[0] == 42);
    MPI_Win_free(&win);
}

static void apart(void) {
    MPI_Info info;
    MPI_Win win;
    MPI_Aint bytes;
    void *base;
    int unit;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared(rank, 1, info, MPI_COMM_WORLD, &base, &win);
    for (int other = 0; other < size; other++) {
        MPI_Win_shared_query(win, other, &bytes, &unit, &base);
        CHECK(bytes == other && (base == NULL) == (other == 0) && (uintptr_t)base % 64 == 0);
    }
    MPI_Win_free(&win), MPI_Info_free(&info);
}

// The lowest rank that has any bytes is the one that answers, even if they are out of reach.
static void unmapped(void) {
    char memory[8];
    void *base;
    int unit;
    MPI_Aint bytes;
    MPI_Win win;
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &base);
    CHECK(rank == 0 ? bytes == sizeof memory && base == memory : bytes == 0);
    MPI_Win_free(&win);
}

static void aligned(const char *alignment) {
    MPI_Info info;
    MPI_Win win;
    void *base;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", alignment);
    MPI_Win_allocate_c(3, 1, info, MPI_COMM_WORLD, &base, &win);
    CHECK_EQ((uintptr_t)base % atoi(alignment), 0);
    MPI_Win_free(&win), MPI_Info_free(&info);
}

static void too_large_on_one_rank(void) {
    MPI_Aint bytes = rank == size - 1 ? INTPTR_MAX / 2 : 8;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Win win;
    void *base;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, world, &base, &win), MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, world, &base, &win),
                MPI_ERR_NO_MEM);
}

// The origin hears of a bad address at once if it is its own, and otherwise at the flush.
static int outcome(int code, MPI_Win win) {
    return code ? code : MPI_Win_flush(right, win);
}

static void dynamic(void) {
    enum { THIRD = 5000 };
    static int memory[3 * THIRD], values[2 * THIRD] = {1, 2};
    MPI_Aint ours, at;
    MPI_Win win;
    MPI_Datatype ends;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_attach(win, memory, sizeof memory / 3);
    MPI_Win_attach(win, memory + 2 * THIRD, sizeof memory / 3);
    CHECK_CLASS(MPI_Win_attach(win, memory + THIRD - 1, 8), MPI_ERR_RMA_ATTACH);
    CHECK_CLASS(MPI_Win_detach(win, memory + 1), MPI_ERR_BASE);
    MPI_Get_address(memory, &ours);
    MPI_Sendrecv(&ours, 1, MPI_AINT, left, 0, &at, 1, MPI_AINT, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Type_vector(2, 1, 2 * THIRD, MPI_INT, &ends), MPI_Type_commit(&ends);

    MPI_Win_lock_all(0, win);
    CHECK_EQ(outcome(MPI_Put(values, 2, MPI_INT, right, at, 1, ends, win), win), MPI_SUCCESS);
    for (int n = 2; n <= THIRD; n += THIRD - 2) {
        MPI_Aint edge = at + (THIRD - 1) * sizeof(int);
        CHECK_CLASS(outcome(MPI_Put(values, n, MPI_INT, right, edge, n, MPI_INT, win), win),
                    MPI_ERR_RMA_RANGE);
        CHECK_CLASS(outcome(MPI_Get(values + THIRD, n, MPI_INT, right, edge, n, MPI_INT, win), win),
                    MPI_ERR_RMA_RANGE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(memory[0] == 1 && memory[2 * THIRD] == 2 && !memory[THIRD - 1] && !memory[THIRD]);
    CHECK_EQ(MPI_Win_detach(win, memory), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_CLASS(outcome(MPI_Put(values, 2, MPI_INT, right, at, 1, ends, win), win),
                MPI_ERR_RMA_RANGE);
    CHECK_EQ(MPI_Win_unlock_all(win), MPI_SUCCESS);
    MPI_Win_free(&win), MPI_Type_free(&ends);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    shared(), apart(), unmapped();
    aligned("1024"), aligned("1048576");
    dynamic();
    too_large_on_one_rank();
    MPI_Finalize();
}
