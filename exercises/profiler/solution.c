// A profiler. Its own calls use the PMPI_ names, so that no profiler counts them.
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

static void tally(int function, double start, double bytes) {
    tallies[function][CALLS] += 1;
    tallies[function][BYTES] += bytes;
    tallies[function][SECONDS] += PMPI_Wtime() - start;
}

// Ask only after a call that succeeded: a bad datatype would raise an error of our own.
static double bytes_of(int count, MPI_Datatype type) {
    int size;
    PMPI_Type_size(type, &size);
    return (double)count * size;
}

int MPI_Send(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    double start = PMPI_Wtime();
    int code = PMPI_Send(buf, count, type, dest, tag, comm);
    tally(SEND, start, code == MPI_SUCCESS && dest != MPI_PROC_NULL ? bytes_of(count, type) : 0);
    return code;
}

int MPI_Recv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status) {
    // Only a status says how much came, so we need one even if the program does not.
    MPI_Status ours;
    if (status == MPI_STATUS_IGNORE) status = &ours;
    double start = PMPI_Wtime();
    int code = PMPI_Recv(buf, count, type, source, tag, comm, status);
    // Strictly, the type here should be the receive's. But a message may end part of the way
    // through one of those, and every well-known MPI can answer in bytes.
    int bytes = 0;
    if (code == MPI_SUCCESS) PMPI_Get_count(status, MPI_BYTE, &bytes);
    tally(RECV, start, bytes);
    return code;
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    double start = PMPI_Wtime();
    int code = PMPI_Allreduce(in, out, count, type, op, comm);
    tally(ALLREDUCE, start, code == MPI_SUCCESS ? bytes_of(count, type) : 0);
    return code;
}

// The last moment at which the ranks can still talk.
int MPI_Finalize(void) {
    int rank;
    double totals[FUNCTIONS][FIGURES];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(tallies, totals, FUNCTIONS * FIGURES, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) print_tallies(totals);
    return PMPI_Finalize();
}
