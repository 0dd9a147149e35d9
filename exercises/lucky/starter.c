// Counts the primes below 10,000. Rank 0 deals out ranges, and the other ranks count.
#include <mpi.h>
#include <stdio.h>

enum { LIMIT = 10000, MOST_RANKS = 64 };

static int is_prime(int n) {
    for (int divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) return 0;
    return n > 1;
}

static void deal(int workers) {
    int range[2];
    MPI_Request requests[MOST_RANKS];
    for (int i = 0; i < workers; i++) {
        range[0] = LIMIT * i / workers;
        range[1] = LIMIT * (i + 1) / workers;
        MPI_Isend(range, 2, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(workers, requests, MPI_STATUSES_IGNORE);

    long total = 0;
    for (int i = 0; i < workers; i++) {
        long found = 0;
        MPI_Recv(&found, 1, MPI_LONG, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        total += found;
    }
    printf("%d ranks found %ld primes\n", workers + 1, total);
}

static void count(void) {
    static int found;
    int range[2];
    MPI_Request request;
    MPI_Recv(range, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int n = range[0]; n < range[1]; n++) found += is_prime(n);
    MPI_Isend(&found, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2 || size > MOST_RANKS) {
        fprintf(stderr, "run it on 2 to %d ranks\n", MOST_RANKS);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0) deal(size - 1);
    else count();
    MPI_Finalize();
}
