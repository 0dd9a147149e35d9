// Prints the microseconds that a message, an addition and some collectives take, as `NAME BYTES TIME`.
// A collective is timed as the model counts it: from a common start until the last rank leaves.
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LONG = 4 << 20, PASSES = 9, REPEATS = 7, SAMPLES = PASSES * REPEATS };
enum Kind { MESSAGE, ADDITION, BARRIER, BCAST, ALLREDUCE, ALLTOALL };
static const char *names[] = {"message", "addition", "barrier", "bcast", "allreduce", "alltoall"};
static const struct { enum Kind kind; int bytes; } rows[] = {
    {MESSAGE, 1}, {MESSAGE, LONG}, {ADDITION, LONG}, {BARRIER, 0},
    {BCAST, 8}, {BCAST, 64 << 10}, {BCAST, LONG},
    {ALLREDUCE, 8}, {ALLREDUCE, 64 << 10}, {ALLREDUCE, LONG}, {ALLTOALL, 64 << 10},
};
enum { ROWS = sizeof rows / sizeof *rows };
static int rank;
static double *in, *out, samples[ROWS][SAMPLES];

// All ranks are on one host, and share this clock.
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static void ping_pong(int bytes) {
    if (rank == 0) MPI_Send(out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    if (rank < 2) MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static double latest(double time) {
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time;
}

static double measure(enum Kind kind, int bytes) {
    double start = latest(now()) + 100;
    while (now() < start - 2) sched_yield();
    while (now() < start) continue;
    switch (kind) {
    case MESSAGE: ping_pong(bytes); break;
    case ADDITION: if (rank == 0) MPI_Reduce_local(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM); break;
    case BARRIER: MPI_Barrier(MPI_COMM_WORLD); break;
    case BCAST: MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD); break;
    case ALLREDUCE: MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); break;
    case ALLTOALL: MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD); break;
    }
    return (latest(now()) - start) / (kind == MESSAGE ? 2 : 1);
}

static int ascending(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    in = malloc(LONG), out = malloc(LONG);
    if (!in || !out) MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < LONG / 8; i++) in[i] = out[i] = 1;
    // The rows take turns, so that a machine whose speed drifts treats them alike.
    for (int pass = 0; pass < PASSES; pass++)
        for (int row = 0; row < ROWS; row++)
            for (int i = 0; i < REPEATS; i++) samples[row][pass * REPEATS + i] = measure(rows[row].kind, rows[row].bytes);
    for (int row = 0; rank == 0 && row < ROWS; row++) {
        qsort(samples[row], SAMPLES, sizeof(double), ascending);
        printf("%s %d %f\n", names[rows[row].kind], rows[row].bytes, samples[row][SAMPLES / 2]);
    }
    return MPI_Finalize();
}
