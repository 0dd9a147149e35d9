// A correct program that tempts valgrind into false reports: its values have padding that was never
// written, they pass through memory that later carries other ranks' data, and it receives into fresh
// memory from a sender that computes. With an argument it zeroes that padding, as it must before
// the bytes go to a system call.
#include "../../programs/check.h"
#include <unistd.h>

struct pair {
    long double value;
    int rank;
};

static void padded_values(int rank, int size, int count, int zeroed) {
    long double *sums = zeroed ? calloc(count, sizeof *sums) : malloc(count * sizeof *sums);
    struct pair *pairs = zeroed ? calloc(count, sizeof *pairs) : malloc(count * sizeof *pairs);
    for (int i = 0; i < count; i++) {
        sums[i] = 1;
        pairs[i].value = pairs[i].rank = rank;
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, pairs, count, MPI_LONG_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK(sums[i] == size && pairs[i].rank == size - 1);
    free(sums);
    free(pairs);
}

static void plain_values(int rank, int size, int count) {
    int *mine = malloc(count * sizeof *mine), *theirs = malloc(count * sizeof *theirs);
    MPI_Request send;
    for (int i = 0; i < count; i++)
        mine[i] = i;
    MPI_Isend(mine, count, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &send);
    usleep(rank == 0 ? 20000 : 0);
    MPI_Recv(theirs, count, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Allreduce(theirs, mine, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(mine, count, MPI_INT, size - 1, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        CHECK_EQ(mine[i], size * i);
    free(mine);
    free(theirs);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int count = 1; count < 20000; count *= 4) {
        padded_values(rank, size, count, argc > 1);
        plain_values(rank, size, 4 * count);
    }
    MPI_Finalize();
    return 0;
}
