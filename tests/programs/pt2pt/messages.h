// What the point-to-point tests share: a ring of ranks, and messages that can be recognised.
#ifndef MESSAGES_H
#define MESSAGES_H

#include "../check.h"

#define WORLD MPI_COMM_WORLD
// So many ints are above every transport's eager limit.
#define LARGE 100000

static int rank, size, left, right;

static inline void join_ring(void) {
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
}

static inline void fill(int *data, int count, int seed) {
    for (int i = 0; i < count; i++)
        data[i] = seed * 1000003 + i;
}

static inline int holds(const int *data, int count, int seed) {
    for (int i = 0; i < count; i++)
        if (data[i] != seed * 1000003 + i)
            return 0;
    return 1;
}

static inline int describes(const MPI_Status *status, int source, int tag, int ints) {
    int count = -1;
    MPI_Get_count(status, MPI_INT, &count);
    return status->MPI_SOURCE == source && status->MPI_TAG == tag && count == ints;
}

static inline int is_empty(const MPI_Status *status) {
    return describes(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0) && status->MPI_ERROR == MPI_SUCCESS;
}

static inline int was_cancelled(const MPI_Status *status) {
    int flag = -1;
    MPI_Test_cancelled(status, &flag);
    return flag;
}

// Makes progress for a while. Is the request still incomplete?
static inline int stays_pending(MPI_Request request) {
    int flag = 0;
    for (int look = 0; look < 100 && !flag; look++)
        MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    return !flag;
}

#endif
