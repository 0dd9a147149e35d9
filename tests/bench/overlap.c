// Two ranks exchange 4 MiB: Irecv, Isend, work, Waitall. It prints three medians in microseconds: the
// exchange alone, the work alone, and both. Arguments: what ranks 0 and 1 do meanwhile (compute,
// sleep or wait), and for how many times the exchange's own time.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
enum { WORDS = (4 << 20) / sizeof(long), ROUNDS = 11 };

static long out[WORDS], in[WORDS], rounds;
static int rank;
static const char *job;
static double steps_per_second;

// A fixed amount of work, so that any time that is taken from it shows.
static void compute(long steps) {
    for (volatile double x = 1; steps > 0; steps--) x = x * 0.999 + 1;
}

static void work(double seconds) {
    if (!strcmp(job, "compute")) compute(seconds * steps_per_second);
    if (!strcmp(job, "sleep")) nanosleep(&(struct timespec){seconds, (seconds - (long)seconds) * 1e9}, NULL);
}

// The time of the slower rank. The data is written before it, and checked after it.
static double round_of(int exchanges, double seconds) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    rounds++;
    for (long i = 0; i < WORDS; i++) out[i] = i + rounds;
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    if (exchanges) {
        MPI_Irecv(in, WORDS, MPI_LONG, !rank, 0, WORLD, &requests[0]);
        MPI_Isend(out, WORDS, MPI_LONG, !rank, 0, WORLD, &requests[1]);
    }
    if (seconds > 0) work(seconds);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    double time = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    for (long i = 0; exchanges && i < WORDS; i++)
        if (in[i] != i + rounds) MPI_Abort(WORLD, 1);
    return time;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times) {
    qsort(times, ROUNDS, sizeof *times, ascending);
    return times[ROUNDS / 2];
}

int main(int argc, char **argv) {
    double times[3][ROUNDS];
    if (argc != 4) return fputs("usage: overlap JOB0 JOB1 FACTOR\n", stderr), 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    prctl(PR_SET_TIMERSLACK, 1); // This thread's sleeps end on time. The library's are as ever.
    job = argv[1 + rank];
    for (int i = 0; i < ROUNDS; i++) {
        double start = MPI_Wtime();
        compute(100000);
        times[0][i] = MPI_Wtime() - start;
    }
    steps_per_second = 100000 / median(times[0]);
    for (int i = 0; i < ROUNDS; i++) times[0][i] = round_of(1, 0);
    double seconds = median(times[0]) * atof(argv[3]);
    for (int i = 0; i < ROUNDS; i++) {
        times[0][i] = round_of(1, 0);
        times[1][i] = round_of(0, seconds);
        times[2][i] = round_of(1, seconds);
    }
    if (rank == 0) printf("%f %f %f\n", median(times[0]) * 1e6, median(times[1]) * 1e6, median(times[2]) * 1e6);
    MPI_Finalize();
    return 0;
}
