// What a rank costs. Rank 0 prints the figures of the mode that the argument names:
//   start   nothing; the job is timed from outside
//   idle    the most private KiB and descriptors that any rank has after MPI_Init
//   busy    the same after a ring exchange and an allreduce
//   wait    the percentage of a core that rank 0 uses while it waits 5 s for a message
//   flood   rank 0's peak resident MiB while the others offer it 1 GiB that it does not yet receive
//   first   the processor seconds, over all ranks, of the first ten allreduces
#include <dirent.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGE = 16384, MESSAGES = (1 << 30) / MESSAGE, BATCH = 256 };
static int rank, size;

static long kibibytes(const char *file, const char *key) {
    char line[256];
    long found = 0;
    FILE *lines = fopen(file, "r");
    while (fgets(line, sizeof line, lines))
        if (strncmp(line, key, strlen(key)) == 0)
            found = atol(line + strlen(key));
    fclose(lines);
    return found;
}

static long descriptors(void) {
    long count = -3; // The folder's own, and its two dots.
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void census(void) {
    long mine[2] = {kibibytes("/proc/self/status", "RssAnon:"), descriptors()}, most[2];
    MPI_Reduce(mine, most, 2, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld | %ld", most[0], most[1]);
}

static void talk(void) {
    int token = 1;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void wait_long(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime(), used = clock();
    sleep(rank == 1 ? 5 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.2f", 100 * (clock() - used) / CLOCKS_PER_SEC / (MPI_Wtime() - began));
}

static void flood(void) {
    static char data[BATCH][MESSAGE];
    static MPI_Request requests[MESSAGES];
    int each = MESSAGES / (size - 1) / BATCH * BATCH;
    for (int i = 0; rank > 0 && i < each; i++)
        MPI_Isend(data, MESSAGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
    // A sender's last word is matched only once the whole flood before it has arrived.
    if (rank > 0) {
        MPI_Send(NULL, 0, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
        MPI_Waitall(each, requests, MPI_STATUSES_IGNORE);
        return;
    }
    for (int from = 1; from < size; from++)
        MPI_Recv(NULL, 0, MPI_CHAR, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%.1f", kibibytes("/proc/self/status", "VmHWM:") / 1024.0);
    for (int left = each * (size - 1); left > 0; left -= BATCH) {
        for (int i = 0; i < BATCH; i++)
            MPI_Irecv(data[i], MESSAGE, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(BATCH, requests, MPI_STATUSES_IGNORE);
    }
}

static void first_allreduces(void) {
    double sum = rank, began = clock();
    for (int i = 0; i < 10; i++)
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double seconds = (clock() - began) / CLOCKS_PER_SEC;
    MPI_Reduce(&seconds, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.3f", sum);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "busy") == 0)
        talk();
    if (strcmp(argv[1], "idle") == 0 || strcmp(argv[1], "busy") == 0)
        census();
    if (strcmp(argv[1], "wait") == 0)
        wait_long();
    if (strcmp(argv[1], "flood") == 0)
        flood();
    if (strcmp(argv[1], "first") == 0)
        first_allreduces();
    MPI_Finalize();
    return 0;
}
