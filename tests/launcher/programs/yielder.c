// Says whether this rank behaves as on an oversubscribed host: whether each idle probe yields the core.
#include <mpi.h>
#include <stdio.h>

static int yields;

// The library's calls come here, and not to the C library.
int sched_yield(void) {
    yields++;
    return 0;
}

int main(void) {
    int flag;
    MPI_Init(NULL, NULL);
    yields = 0;
    for (int look = 0; look < 100; look++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    puts(yields > 50 ? "yields" : "spins");
    return MPI_Finalize();
}
