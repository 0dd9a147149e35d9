// The calls whose code is the spine. Callgrind records three laps of them, after two that warm up.
#include <mpi.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static char data[1 << 20];
static int rank, size;
static double longest;

// Whoever is late, the other has time to fall asleep.
static void arrive(int is_late) {
    if (is_late) usleep(30000);
}

static void note_time_since(double start) {
    double took = MPI_Wtime() - start;
    if (took > longest) longest = took;
}

#define RECORDED(call)              \
    do {                            \
        double start = MPI_Wtime(); \
        CALLGRIND_TOGGLE_COLLECT;   \
        call;                       \
        CALLGRIND_TOGGLE_COLLECT;   \
        note_time_since(start);     \
    } while (0)

// Each length goes there and back: to a late receiver, from a late sender, and with neither late.
static void lap(void) {
    int lengths[] = {8, 1000, 20000, sizeof data}, peer = rank ^ 1;
    for (int late = -1; late < 2; late++) {
        for (int i = 0; i < 4; i++) {
            arrive(rank == late);
            for (int sender = 0; sender < 2; sender++) {
                if (rank % 2 == sender)
                    RECORDED(MPI_Send(data, lengths[i], MPI_CHAR, peer, 0, MPI_COMM_WORLD));
                else
                    RECORDED(MPI_Recv(data, lengths[i], MPI_CHAR, peer, 0, MPI_COMM_WORLD,
                                      &(MPI_Status){0}));
            }
        }
        for (int i = 0; i < 4; i++) {
            arrive(rank == late && i == 0);
            RECORDED(MPI_Barrier(MPI_COMM_WORLD));
        }
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    // Whom a barrier has to wake depends on timing, so every rank meets every other first.
    for (int step = 1; step < size; step++)
        MPI_Sendrecv_replace(data, 1, MPI_CHAR, rank ^ step, 1, rank ^ step, 1, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    CALLGRIND_START_INSTRUMENTATION;
    int recorded = 0;
    for (int laps = 0; recorded < 3 && laps < 30; laps++) {
        longest = 0;
        CALLGRIND_ZERO_STATS;
        lap();
        // After half a second, a wait starts to look for a deadlock. A lap that a busy machine has
        // held up for so long does not count.
        MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (laps >= 2 && longest < 0.4) {
            CALLGRIND_DUMP_STATS;
            recorded++;
        }
    }
    MPI_Finalize();
    return recorded < 3;
}
