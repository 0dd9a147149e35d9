// One collective call, drawn from a seed, in which one rank's count differs from the others'.
// usage: mismatch SEED [late]     With `late` the counts agree, and that rank comes late instead.
#include "../../programs/check.h"

#include <unistd.h>

enum { BCAST, REDUCE, ALLREDUCE, GATHER, SCATTER, ALLGATHER, ALLTOALL, REDUCE_SCATTER, SCAN,
       EXSCAN, GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, REDUCE_SCATTERV, OPERATIONS };
enum { BLOCKING, WAIT, TEST, PERSISTENT, FORMS };
enum { MOST = 300000, MOST_RANKS = 8 };
static const int COUNTS[] = {0, 1, 2, 100, 4000, 16000, 32000, MOST - 1, MOST};
enum { SIZES = sizeof COUNTS / sizeof *COUNTS };
static double in[MOST * MOST_RANKS], out[MOST * MOST_RANKS];
static unsigned long long state;

static int draw(int limit) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (state >> 33) % limit;
}

#define CALL(Name, name, ...)                                                                      \
    if (form == BLOCKING)                                                                          \
        MPI_##Name(__VA_ARGS__, comm);                                                             \
    else if (form == PERSISTENT)                                                                   \
        MPI_##Name##_init(__VA_ARGS__, comm, MPI_INFO_NULL, &request);                             \
    else                                                                                           \
        MPI_I##name(__VA_ARGS__, comm, &request);                                                  \
    break

static void collective(int operation, int form, int n, int root, MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type = MPI_DOUBLE;
    int counts[MOST_RANKS], starts[MOST_RANKS];
    for (int rank = 0; rank < MOST_RANKS; rank++)
        counts[rank] = n, starts[rank] = rank * n;
    switch (operation) {
    case BCAST: CALL(Bcast, bcast, in, n, type, root);
    case REDUCE: CALL(Reduce, reduce, in, out, n, type, MPI_SUM, root);
    case ALLREDUCE: CALL(Allreduce, allreduce, in, out, n, type, MPI_SUM);
    case GATHER: CALL(Gather, gather, in, n, type, out, n, type, root);
    case SCATTER: CALL(Scatter, scatter, in, n, type, out, n, type, root);
    case ALLGATHER: CALL(Allgather, allgather, in, n, type, out, n, type);
    case ALLTOALL: CALL(Alltoall, alltoall, in, n, type, out, n, type);
    case REDUCE_SCATTER: CALL(Reduce_scatter_block, reduce_scatter_block, in, out, n, type, MPI_SUM);
    case SCAN: CALL(Scan, scan, in, out, n, type, MPI_SUM);
    case EXSCAN: CALL(Exscan, exscan, in, out, n, type, MPI_SUM);
    case GATHERV: CALL(Gatherv, gatherv, in, n, type, out, counts, starts, type, root);
    case SCATTERV: CALL(Scatterv, scatterv, in, counts, starts, type, out, n, type, root);
    case ALLGATHERV: CALL(Allgatherv, allgatherv, in, n, type, out, counts, starts, type);
    case ALLTOALLV: CALL(Alltoallv, alltoallv, in, counts, starts, type, out, counts, starts, type);
    case REDUCE_SCATTERV: CALL(Reduce_scatter, reduce_scatter, in, out, counts, type, MPI_SUM);
    }
    if (form == PERSISTENT)
        MPI_Start(&request);
    for (int done = form < TEST; !done; usleep(500))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (form == PERSISTENT)
        MPI_Request_free(&request);
}

int main(int argc, char **argv) {
    int me, size, seed = atoi(argv[1]), is_late = argc > 2;
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    CHECK(size <= MOST_RANKS);
    state = seed;
    draw(2);
    int operation = seed % OPERATIONS, form = seed / OPERATIONS % FORMS;
    int odd = draw(size), root = draw(size), usual = draw(SIZES), other = (usual + 1 + draw(SIZES - 1)) % SIZES;
    int count = COUNTS[me == odd && !is_late ? other : usual];
    // After some calls, the ranks of a host use shared memory.
    for (int calls = draw(2) * 12; calls > 0; calls--)
        collective(draw(OPERATIONS), BLOCKING, draw(3), root, comm);
    if (is_late && me == odd)
        sleep(3);
    collective(operation, form, count, root, comm);
    // A rank that gets through may be past the call, and its communicator, when it is asked.
    for (int calls = draw(2) * 3; calls > 0; calls--)
        collective(draw(OPERATIONS), BLOCKING, draw(3), root, comm);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
