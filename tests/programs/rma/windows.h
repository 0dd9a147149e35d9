// Each kind of window, so that a test can do the same with all of them.
#ifndef WINDOWS_H
#define WINDOWS_H

#include "../check.h"
#include <string.h>

enum { CREATE, ALLOCATE, SHARED, DYNAMIC, FLAVORS };

// Its displacements are bytes. `start[rank]` is the displacement of that rank's first byte.
struct window {
    MPI_Win win;
    void *base;
    int flavor;
    MPI_Aint start[16];
};

static int rank, size, left, right;

static inline void find_neighbours(void) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size, right = (rank + 1) % size;
}

// Every part is full of zeros by the time this returns.
static inline struct window open_window(int flavor, MPI_Aint bytes) {
    struct window it = {.flavor = flavor};
    MPI_Aint start = 0;
    if (flavor == ALLOCATE) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &it.base, &it.win);
    } else if (flavor == SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &it.base, &it.win);
    } else if (flavor == CREATE) {
        it.base = malloc(bytes);
        MPI_Win_create(it.base, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &it.win);
    } else {
        it.base = malloc(bytes);
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &it.win);
        MPI_Win_attach(it.win, it.base, bytes);
        MPI_Get_address(it.base, &start);
    }
    memset(it.base, 0, bytes);
    MPI_Allgather(&start, 1, MPI_AINT, it.start, 1, MPI_AINT, MPI_COMM_WORLD);
    return it;
}

static inline void close_window(struct window *it) {
    CHECK_EQ(MPI_Win_free(&it->win), MPI_SUCCESS);
    CHECK_EQ(it->win, MPI_WIN_NULL);
    if (it->flavor == CREATE || it->flavor == DYNAMIC)
        free(it->base);
}

static inline MPI_Group group_of(int member) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

#endif
