// In every form, a bad argument gives its class and a sentence that names it.
// ranks: 2
#include <stdint.h>

#include "forms.h"

static void check_refusal(int code, int class, const char *words, int line) {
    char text[MPI_MAX_ERROR_STRING];
    int len;
    MPI_Error_string(code, text, &len);
    check_that(check_class_of(code) == class && strstr(text, words), __FILE__, line, "%s", text);
}
#define REFUSED(call, class, words) check_refusal(call, class, words, __LINE__)

// Only this rank is the root that it names, but it fails before any message is sent.
static void bad_for_a_root(void) {
    REFUSED(CALL(Bcast, Ibcast, in, 1, MPI_INT, 2), MPI_ERR_ROOT,
            "root is 2; use a rank of MPI_COMM_WORLD, from 0 to 1");
    REFUSED(CALL(Reduce, Ireduce, out, in, 1, MPI_INT, MPI_SUM, MPI_ROOT), MPI_ERR_ROOT, "root is");
    REFUSED(CALL(Bcast, Ibcast, NULL, 1, MPI_INT, 0), MPI_ERR_BUFFER, "buffer is NULL");
    REFUSED(CALL(Bcast, Ibcast, in, -1, MPI_INT, 0), MPI_ERR_COUNT, "count is -1");
    REFUSED(CALL(Gather, Igather, out, 1, MPI_INT, in, -3, MPI_INT, me), MPI_ERR_COUNT,
            "recvcount is -3");
    REFUSED(CALL(Gather, Igather, MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT, 1 - me), MPI_ERR_BUFFER,
            "sendbuf is MPI_IN_PLACE");
    REFUSED(CALL(Scatter, Iscatter, MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT, me), MPI_ERR_BUFFER,
            "sendbuf is MPI_IN_PLACE");
    REFUSED(CALL(Scatter, Iscatter, in, 1, MPI_INT, in + me, 1, MPI_INT, me), MPI_ERR_BUFFER,
            "name the same memory; pass MPI_IN_PLACE");
}

static void bad_blocks(void) {
    struct blocks good = even(1), bad = even(1);
    REFUSED(CALL(Gatherv, Igatherv, out, 1, MPI_INT, in, ARRAY(good, counts), NULL, MPI_INT, me),
            MPI_ERR_ARG, " displs is NULL");
    REFUSED(CALL(Alltoallv, Ialltoallv, out, NULL, NULL, MPI_INT, in, V(good)), MPI_ERR_ARG,
            "sendcounts is NULL");
    REFUSED(CALL(Alltoallv, Ialltoallv, in, V(good), in, V(good)), MPI_ERR_BUFFER, "same memory");
    REFUSED(CALL(Allgatherv, Iallgatherv, out, 1, MPI_INT, MPI_IN_PLACE, V(good)), MPI_ERR_BUFFER,
            "recvbuf is MPI_IN_PLACE");
    bad.types[1] = MPI_DATATYPE_NULL;
    REFUSED(CALL(Alltoallw, Ialltoallw, out, W(good), in, W(bad)), MPI_ERR_TYPE,
            "for block 1, recvtypes is MPI_DATATYPE_NULL");
    bad.wide_counts[1] = bad.counts[1] = -5;
    REFUSED(CALL(Scatterv, Iscatterv, out, V(bad), in, 1, MPI_INT, me), MPI_ERR_COUNT,
            "for block 1, sendcounts is -5");
    REFUSED(CALL(Reduce_scatter, Ireduce_scatter, out, in, ARRAY(bad, counts), MPI_INT, MPI_SUM),
            MPI_ERR_COUNT, "for block 1, recvcounts is -5");
    REFUSED(CALL(Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT),
            MPI_ERR_TOPOLOGY, "MPI_COMM_WORLD has no virtual topology");
}

static void bad_reductions(void) {
    REFUSED(CALL(Allreduce, Iallreduce, in, in, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "same memory");
    REFUSED(CALL(Allreduce, Iallreduce, out, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER,
            "recvbuf is MPI_IN_PLACE");
    REFUSED(CALL(Exscan, Iexscan, in, in, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "same memory");
    REFUSED(CALL(Scan, Iscan, out, in, 1, MPI_INT, MPI_OP_NULL), MPI_ERR_OP, "op is MPI_OP_NULL");
    REFUSED(CALL(Exscan, Iexscan, out, in, 1, MPI_FLOAT, MPI_BOR), MPI_ERR_OP, "op is MPI_BOR");
    REFUSED(CALL(Reduce_scatter_block, Ireduce_scatter_block, out, in, -1, MPI_INT, MPI_SUM),
            MPI_ERR_COUNT, "recvcount is -1");
}

static void bad_between_two_groups(void) {
    REFUSED(CALL(Scan, Iscan, out, in, 1, MPI_INT, MPI_SUM), MPI_ERR_COMM, "intercommunicator");
    REFUSED(CALL(Bcast, Ibcast, in, 1, MPI_INT, 1), MPI_ERR_ROOT, "MPI_ROOT, MPI_PROC_NULL or");
    REFUSED(CALL(Allgather, Iallgather, MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT), MPI_ERR_BUFFER,
            "sendbuf is MPI_IN_PLACE");
}

static void a_short_buffer_is_not_overrun(void) {
    clear(2);
    fill(in, me == 0 ? 2 : 0, 5);
    int code = CALL(Bcast, Ibcast, in, 2 - me, MPI_INT, 0);
    CHECK_CLASS(code, me == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE);
    CHECK_EQ(in[1], me == 0 ? 6 : UNTOUCHED);
}

static void on_any_communicator(void) {
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (is_inter) {
        bad_between_two_groups();
        return;
    }
    bad_for_a_root();
    bad_blocks();
    bad_reductions();
    for (int i = 0; i < 4; i++)
        a_short_buffer_is_not_overrun();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    on_both_kinds(on_any_communicator);
    REFUSED(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "comm is MPI_COMM_NULL");
    REFUSED(MPI_Ibarrier(MPI_COMM_WORLD, NULL), MPI_ERR_ARG, "request is NULL");
    REFUSED(MPI_Barrier_init(MPI_COMM_WORLD, (MPI_Info)in, &request), MPI_ERR_INFO, "info is");
    REFUSED(MPI_Alltoall_c(out, INT64_MAX, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD), MPI_ERR_COUNT,
            "sendcount is");
    MPI_Finalize();
}
