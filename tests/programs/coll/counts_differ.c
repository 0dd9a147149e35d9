// One rank's count is shorter, longer or zero. Whoever would get wrong data gets an error instead,
// and the communicator still works afterwards.
// ranks: 2 5
// flags: --mca coll_sm_setup_after 0
// flags: --mca btl sm,tcp,self --mca modex_simulated_hosts 2
#include "forms.h"

enum { COUNT = 4 };
enum { BCAST, SCATTER, GATHER, REDUCE, SCAN, ALLREDUCE, ALLGATHER, ALLTOALL, ALLTOALLV, SHARES };

static int call(int operation, int count) {
    struct blocks blocks = even(count);
    switch (operation) {
    case BCAST: return CALL(Bcast, Ibcast, in, count, MPI_INT, 0);
    case SCATTER: return CALL(Scatter, Iscatter, out, count, MPI_INT, in, count, MPI_INT, 0);
    case GATHER: return CALL(Gather, Igather, out, count, MPI_INT, in, count, MPI_INT, 0);
    case REDUCE: return CALL(Reduce, Ireduce, out, in, count, MPI_FLOAT, MPI_SUM, 0);
    case SCAN: return CALL(Scan, Iscan, out, in, count, MPI_INT, MPI_SUM);
    case ALLREDUCE: return CALL(Allreduce, Iallreduce, out, in, count, MPI_FLOAT, MPI_SUM);
    case ALLGATHER: return CALL(Allgather, Iallgather, out, count, MPI_INT, in, count, MPI_INT);
    case ALLTOALL: return CALL(Alltoall, Ialltoall, out, count, MPI_INT, in, count, MPI_INT);
    case ALLTOALLV: return CALL(Alltoallv, Ialltoallv, out, V(blocks), in, V(blocks));
    default: return CALL(Reduce_scatter_block, Ireduce_scatter_block, out, in, count, MPI_INT, MPI_SUM);
    }
}

// Does this rank's result need data that has passed between the odd rank and another?
static int must_fail(int operation, int odd) {
    if (operation <= SCATTER)
        return me != 0 && (odd == 0 || odd == me);
    if (operation <= REDUCE)
        return me == 0;
    return operation != SCAN || (me > 0 && me >= odd);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    const int wrong_counts[] = {0, COUNT - 1, 2 * COUNT};
    for (style = 0; style < STYLES; style++)
        for (int operation = 0; operation <= SHARES; operation++)
            for (int i = 0; i < 3; i++) {
                int odd = (style + i) % local_size, count = me == odd ? wrong_counts[i] : COUNT;
                int class = check_class_of(call(operation, count));
                int may_succeed = count == 0 || !must_fail(operation, odd);
                // In shared memory, a rank that only hears of another's failure gets MPI_ERR_OTHER.
                int has_failed = class == MPI_ERR_TRUNCATE || class == MPI_ERR_OTHER;
                check_that(has_failed || (class == MPI_SUCCESS && may_succeed),
                           __FILE__, __LINE__, "operation %d, style %d, %d on rank %d: class %d",
                           operation, style, wrong_counts[i], odd, class);
                int failures = class != MPI_SUCCESS;
                CHECK(!MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, comm));
                CHECK(failures > 0);
            }
    MPI_Finalize();
}
