// How the benchmarks time a row: the median of a few batches, each as slow as its slowest rank.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
enum { KIB = 1 << 10, MIB = 1 << 20 };
#ifndef BATCHES
#define BATCHES 7
#endif
#ifndef BATCH_SECONDS
#define BATCH_SECONDS 0.01
#endif

struct row { const char *name; void (*step)(int); int bytes, operations; };

static double slowest_rank_seconds(const struct row *row, long steps) {
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    for (long i = 0; i < steps; i++) row->step(row->bytes);
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return seconds;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(const struct row *row) {
    long steps = 1;
    double seconds[BATCHES];
    slowest_rank_seconds(row, 1);  // connections and page faults
    while (slowest_rank_seconds(row, steps) < BATCH_SECONDS) steps *= 2;
    for (int i = 0; i < BATCHES; i++) seconds[i] = slowest_rank_seconds(row, steps);
    qsort(seconds, BATCHES, sizeof *seconds, ascending);
    return seconds[BATCHES / 2] * 1e6 / steps / row->operations;
}
