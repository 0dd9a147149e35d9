/* The values that no table translates: the program's own handles, statuses and lengths. */
#include <stdio.h>
#include <string.h>

#include "translate.h"

void *recent[RECENT];
MPI_Datatype real2 = MPI_REAL2;

/* The library's private words are the low and high halves of the length, and whether it was cancelled. */
void ours_status(const MPI_Status *status, STD_Status *into) {
    unsigned high = status->count_hi_and_cancelled;
    *into = (STD_Status){ours_rank(status->MPI_SOURCE), ours_tag(status->MPI_TAG),
                         ours_error(status->MPI_ERROR), {status->count_lo, high >> 1, high & 1}};
}

/* Only what the library has set. */
void theirs_status(const STD_Status *status, MPI_Status *into) {
    const int *words = status->STD_internal;
    if (words[3] != UNSET) {
        into->count_lo = words[0];
        into->count_hi_and_cancelled = (unsigned)words[1] << 1 | (words[2] != 0);
        into->MPI_SOURCE = theirs_rank(status->STD_SOURCE);
        into->MPI_TAG = theirs_tag(status->STD_TAG);
    }
    if (status->STD_ERROR != UNSET)
        into->MPI_ERROR = theirs_result(status->STD_ERROR);
}

void shorten(const char *text, char *into, int room, int *length) {
    snprintf(into, room, "%s", text);
    if (length)
        *length = strlen(into);
}

/* The lengths that no parameter gives. Each returns the library's code. */
int peers(STD_Comm comm, int *length) {
    int is_inter, code = OURS(Comm_test_inter)(comm, &is_inter);
    return code ? code : (is_inter ? OURS(Comm_remote_size) : OURS(Comm_size))(comm, length);
}

static int degrees(STD_Comm comm, int *in, int *out) {
    int kind, rank, is_weighted, code = OURS(Topo_test)(comm, &kind);
    *in = *out = 0;
    if (code == STD_SUCCESS && kind == STD_DIST_GRAPH)
        return OURS(Dist_graph_neighbors_count)(comm, in, out, &is_weighted);
    if (code == STD_SUCCESS && kind == STD_CART) {
        code = OURS(Cartdim_get)(comm, in);
        *in *= 2;
    } else if (code == STD_SUCCESS && kind == STD_GRAPH) {
        OURS(Comm_rank)(comm, &rank);
        code = OURS(Graph_neighbors_count)(comm, rank, in);
    }
    *out = *in;
    return code;
}

int in_neighbors(STD_Comm comm, int *length) {
    return degrees(comm, length, &(int){0});
}

int out_neighbors(STD_Comm comm, int *length) {
    return degrees(comm, &(int){0}, length);
}

int is_root(STD_Comm comm, int root, int *answer) {
    int rank = UNSET, code = OURS(Comm_rank)(comm, &rank);
    *answer = rank == root;
    return code;
}

/* 0 if the library will refuse the numbers. */
long sum(const int *numbers, long length) {
    long total = 0;
    for (long i = 0; is_address(numbers) && i < length; i++) {
        if (numbers[i] < 0)
            return 0;
        total += numbers[i];
    }
    return total;
}
