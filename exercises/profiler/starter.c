// A profiler. README.md has the brief.
#include <mpi.h>
#include <stdio.h>

enum { SEND, RECV, ALLREDUCE, FUNCTIONS };
enum { CALLS, BYTES, SECONDS, FIGURES };

// All doubles, so that one reduction can add them up.
static double tallies[FUNCTIONS][FIGURES];

static void print_tallies(double totals[FUNCTIONS][FIGURES]) {
    const char *names[] = {"MPI_Send", "MPI_Recv", "MPI_Allreduce"};
    for (int i = 0; i < FUNCTIONS; i++)
        printf("%s: %.0f calls, %.0f bytes, %.3f s\n", names[i], totals[i][CALLS],
               totals[i][BYTES], totals[i][SECONDS]);
}

int MPI_Send(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    return PMPI_Send(buf, count, type, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status) {
    return PMPI_Recv(buf, count, type, source, tag, comm, status);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Finalize(void) {
    print_tallies(tallies);
    return PMPI_Finalize();
}
