#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

enum { MESSAGES = 64, MIB = 1 << 20 };
static char data[MIB];

static long peak_mib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

int main(void) {
    int rank;
    MPI_Request sends[MESSAGES];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(data, MIB, MPI_BYTE, 1, i, MPI_COMM_WORLD, &sends[i]);
        MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    } else {
        long before = peak_mib();
        MPI_Probe(0, MESSAGES - 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // All have come.
        long held = (peak_mib() - before + 16) / 32 * 32;
        printf("rank 1 holds about %ld MiB that it has not asked for\n", held);
        for (int i = 0; i < MESSAGES; i++)
            MPI_Recv(data, MIB, MPI_BYTE, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
