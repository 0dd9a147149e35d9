// collective OPERATION         checks barrier, bcast, allreduce or gather, once for each size
// collective OPERATION LABEL   times it too
// It knows nothing of the component that does the work.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const int COUNTS[] = {1, 128, 8192, 131072};
enum { SIZES = sizeof COUNTS / sizeof *COUNTS, LARGEST = 131072 };
static int rank, size;
static double *mine, *result;

// Each makes one call. If it is told to check, it returns how many things were wrong.
static int barrier(int count, int check) {
    (void)count;
    struct timespec pause = {0, 20000000}, now;
    if (check && rank == size - 1) nanosleep(&pause, NULL);
    // The ranks of one host share this clock.
    clock_gettime(CLOCK_MONOTONIC, &now);
    double last_entry = now.tv_sec + now.tv_nsec * 1e-9;
    MPI_Barrier(MPI_COMM_WORLD);
    if (!check) return 0;
    clock_gettime(CLOCK_MONOTONIC, &now);
    MPI_Allreduce(MPI_IN_PLACE, &last_entry, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return now.tv_sec + now.tv_nsec * 1e-9 < last_entry;
}

static int bcast(int count, int check) {
    int root = size / 2, wrong = 0;
    double *data = rank == root ? mine : result;
    MPI_Bcast(data, count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    for (int i = 0; check && i < count; i++) wrong += data[i] != root + i;
    return wrong;
}

static int allreduce(int count, int check) {
    int wrong = 0;
    MPI_Allreduce(mine, result, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; check && i < count; i++) wrong += result[i] != size * (i + (size - 1) / 2.0);
    return wrong;
}

static int gather(int count, int check) {
    int wrong = 0;
    MPI_Gather(mine, count, MPI_DOUBLE, result, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int i = 0; check && rank == 0 && i < count * size; i++)
        wrong += result[i] != i / count + i % count;
    return wrong;
}

// The slowest rank's mean time, over ever more calls until they fill a hundredth of a second.
static double seconds_for(int (*operation)(int, int), int count) {
    for (int calls = 2;; calls *= 2) {
        double start = MPI_Wtime();
        for (int call = 0; call < calls; call++) operation(count, 0);
        double took = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &took, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (took > 0.01) return took / calls;
    }
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    int (*operation)(int, int) = !strcmp(name, "barrier")     ? barrier
                                 : !strcmp(name, "bcast")     ? bcast
                                 : !strcmp(name, "allreduce") ? allreduce
                                 : !strcmp(name, "gather")    ? gather
                                                              : NULL;
    if (!operation) return fputs("name one of barrier, bcast, allreduce and gather\n", stderr), 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    mine = malloc(sizeof(double) * LARGEST), result = malloc(sizeof(double) * LARGEST * size);
    for (int i = 0; i < LARGEST; i++) mine[i] = rank + i;

    int wrong = 0, all_wrong = 0;
    for (int step = 0; step < (operation == barrier ? 1 : SIZES); step++) {
        int count = operation == barrier ? 0 : COUNTS[step];
        for (int i = 0; i < count * size; i++) result[i] = -1;
        wrong += operation(count, 1);
        if (argc < 3) continue;
        double once = seconds_for(operation, count), again = seconds_for(operation, count);
        if (rank == 0)
            printf("%-20s %8zu bytes in %9.1f us\n", argv[2], count * sizeof(double),
                   (once < again ? once : again) * 1e6);
    }
    MPI_Reduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0 && (argc < 3 || all_wrong))
        printf("%s on %d ranks: %d results were wrong\n", name, size, all_wrong);
    free(mine), free(result);
    MPI_Finalize();
    return all_wrong != 0;
}
