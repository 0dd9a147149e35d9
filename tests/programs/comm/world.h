// What the tests of groups, communicators and topologies all start with.
#ifndef WORLD_H
#define WORLD_H

#include "../check.h"
#include <string.h>

static inline int rank_in(MPI_Comm comm) {
    int rank = -1;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm) {
    int size = -1;
    MPI_Comm_size(comm, &size);
    return size;
}

static inline int sum_over(MPI_Comm comm, int value) {
    int sum = -1;
    CHECK_EQ(MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    return sum;
}

static inline int compare(MPI_Comm one, MPI_Comm other) {
    int result = -1;
    MPI_Comm_compare(one, other, &result);
    return result;
}

static inline int has_hint(MPI_Info info, const char *key, const char *expected) {
    char value[MPI_MAX_INFO_VAL + 1];
    int room = sizeof value, found = 0;
    MPI_Info_get_string(info, key, &room, value, &found);
    return found && strcmp(value, expected) == 0;
}

// From here on, a failed call returns its code.
static inline void return_errors(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

#endif
