// Looks for cliffs and for gains that are not general: every size from 1 B to 64 MiB, other habits
// with buffers, other collectives, and one-sided calls. Run it through `compare --source`.
#define BATCH_SECONDS 0.001
#include <string.h>

#include "timing.h"

enum { ARENA = 64 * MIB + 64 };

static int rank, size;
static char *out, *in;
static int *counts, *places;
static MPI_Win window;

static void trip(char *from, char *into, int bytes, int writes) {
    for (int turn = 0; turn < 2 && rank < 2; turn++) {
        if (turn != rank) {
            MPI_Recv(into, bytes, MPI_BYTE, turn, 0, WORLD, MPI_STATUS_IGNORE);
            continue;
        }
        if (writes) memset(from, turn, bytes);
        MPI_Send(from, bytes, MPI_BYTE, !turn, 0, WORLD);
    }
}

static void reused(int bytes) { trip(out, in, bytes, 0); }
static void written(int bytes) { trip(out, in, bytes, 1); }

// No buffer is used again until it has left the cache.
static void fresh(int bytes) {
    static int at;
    at = at + 2 * bytes > ARENA ? 0 : at + bytes;
    trip(out + at, in + at, bytes, 0);
}

static void bcast(int bytes) { MPI_Bcast(in, bytes, MPI_BYTE, 0, WORLD); }
static void reduce(int bytes) { MPI_Reduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
static void allreduce(int bytes) { MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD); }
static void allgather(int bytes) { MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD); }
static void alltoall(int bytes) { MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD); }
static void gather(int bytes) { MPI_Gather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, WORLD); }
static void scatter(int bytes) { MPI_Scatter(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, WORLD); }
static void scan(int bytes) { MPI_Scan(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD); }
static void reduce_scatter(int bytes) { MPI_Reduce_scatter_block(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD); }

static void list_blocks(int bytes) {
    for (int i = 0; i < size; i++) counts[i] = bytes, places[i] = i * bytes;
}

static void allgatherv(int bytes) {
    list_blocks(bytes);
    MPI_Allgatherv(out, bytes, MPI_BYTE, in, counts, places, MPI_BYTE, WORLD);
}

static void alltoallv(int bytes) {
    list_blocks(bytes);
    MPI_Alltoallv(out, counts, places, MPI_BYTE, in, counts, places, MPI_BYTE, WORLD);
}

static void iallreduce(int bytes) {
    MPI_Request request;
    MPI_Iallreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void put(int bytes) {
    if (rank == 0) MPI_Put(out, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, window);
    if (rank == 0) MPI_Win_flush(1, window);
}

static void get(int bytes) {
    if (rank == 0) MPI_Get(in, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, window);
    if (rank == 0) MPI_Win_flush(1, window);
}

static void accumulate(int bytes) {
    if (rank == 0) MPI_Accumulate(out, bytes / 8, MPI_DOUBLE, 1, 0, bytes / 8, MPI_DOUBLE, MPI_SUM, window);
    if (rank == 0) MPI_Win_flush(1, window);
}

static void fence(int bytes) {
    MPI_Put(out, bytes, MPI_BYTE, (rank + 1) % size, 0, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
}

static void report(const char *name, void (*step)(int), int bytes, int operations) {
    double microseconds = median_microseconds(&(struct row){name, step, bytes, operations});
    if (rank == 0) printf("%s-%d %.4f\n", name, bytes, microseconds);
}

static void report_three_sizes(const char *name, void (*step)(int), int operations) {
    int sizes[] = {8, 4 * KIB, 256 * KIB};
    for (int i = 0; i < 3; i++) report(name, step, sizes[i], operations);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (size < 2) MPI_Abort(WORLD, 2);
    out = malloc(ARENA), in = malloc(ARENA);
    counts = malloc(size * sizeof(int)), places = malloc(size * sizeof(int));
    for (size_t i = 0; i < ARENA / sizeof(double); i++) ((double *)out)[i] = ((double *)in)[i] = i + rank;

    // Protocols change at powers of two, so a size just past one shows the step.
    for (int bytes = 1; bytes <= 64 * MIB; bytes *= 2) {
        report("reused", reused, bytes, 2);
        if (bytes >= 32 && bytes <= 128 * KIB) report("reused", reused, bytes + 8, 2);
    }
    report_three_sizes("written", written, 2);
    report_three_sizes("fresh", fresh, 2);
    report_three_sizes("bcast", bcast, 1);
    report_three_sizes("reduce", reduce, 1);
    report_three_sizes("allreduce", allreduce, 1);
    report_three_sizes("allgather", allgather, 1);
    report_three_sizes("alltoall", alltoall, 1);
    report_three_sizes("gather", gather, 1);
    report_three_sizes("scatter", scatter, 1);
    report_three_sizes("scan", scan, 1);
    report_three_sizes("reduce_scatter", reduce_scatter, 1);
    report_three_sizes("allgatherv", allgatherv, 1);
    report_three_sizes("alltoallv", alltoallv, 1);
    report_three_sizes("iallreduce", iallreduce, 1);

    char *memory;
    MPI_Win_allocate(MIB, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    memset(memory, 0, MIB);
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    report_three_sizes("put", put, 1);
    report_three_sizes("get", get, 1);
    report_three_sizes("accumulate", accumulate, 1);
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
    MPI_Win_fence(0, window);
    report_three_sizes("fence", fence, 1);
    MPI_Win_free(&window);

    // The program's own memory cannot be shared, so this window takes messages.
    MPI_Win_create(in, MIB, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    report_three_sizes("private_fence", fence, 1);
    MPI_Win_free(&window);
    MPI_Finalize();
}
