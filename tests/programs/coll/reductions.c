// Every form of the reductions, with a sum and with an operator that does not commute.
// ranks: 1 2 5
// flags: --mca coll_sm_stage_size 2k
// flags: --mca modex_simulated_hosts 2 --mca btl sm,tcp,self
#include "forms.h"

static MPI_Op op;

// An element is the map x -> ax + b on bytes, and this composes two of them.
static int compose(int left, int right) {
    int a = (left >> 8 & 255) | 1, b = left & 255, c = (right >> 8 & 255) | 1, d = right & 255;
    return (a * c & 255) << 8 | ((a * d + b) & 255);
}

static void compose_all(void *left, void *right, int *count, MPI_Datatype *type) {
    CHECK(*type == MPI_INT);
    for (int i = 0; i < *count; i++)
        ((int *)right)[i] = compose(((int *)left)[i], ((int *)right)[i]);
}

static int element(int of_side, int rank, int i) { return (of_side + rank * 7 + 1) * 771 + i; }

// Expects `count` elements from `start` on, combined over the first `ranks` partners.
static void expect(int ranks, int start, int count) {
    for (int i = 0; i < count; i++) {
        expected[i] = element(other_side, 0, start + i);
        for (int rank = 1; rank < ranks; rank++) {
            int next = element(other_side, rank, start + i);
            expected[i] = op == MPI_SUM ? expected[i] + next : compose(expected[i], next);
        }
    }
}

// Writes this rank's vector, and returns its sendbuf.
static void *contribute(int count, int in_place) {
    clear(count > LONGEST ? LONGEST : count);
    for (int i = 0; i < count; i++)
        (in_place ? in : out)[i] = element(side, me, i);
    return in_place ? MPI_IN_PLACE : out;
}

static void reduce(int count, int in_place) {
    struct root root = last_rank();
    void *send = contribute(count, in_place && root.is_me);
    expect(partners, 0, root.is_me ? count : 0);
    CALL(Reduce, Ireduce, root.has_block ? send : NULL, root.is_me ? in : NULL, count, MPI_INT, op,
         root.argument);
    CHECK_RESULT();

    send = contribute(count, in_place);
    expect(partners, 0, count);
    CALL(Allreduce, Iallreduce, send, in, count, MPI_INT, op);
    CHECK_RESULT();
}

static void reduce_scatter(int count, int in_place) {
    // Both groups of an intercommunicator must have equally long vectors.
    int share = is_inter ? count / MAX_RANKS * partners : count;
    void *send = contribute(share * local_size, in_place);
    expect(partners, me * share, share);
    CALL(Reduce_scatter_block, Ireduce_scatter_block, send, in, share, MPI_INT, op);
    watched = in_place ? share : watched;
    CHECK_RESULT();

    struct blocks shares = is_inter ? even(share) : uneven(count, 1);
    int start = 0, whole = 0;
    for (int rank = 0; rank < local_size; whole += shares.counts[rank++])
        start = rank == me ? whole : start;
    send = contribute(whole, in_place);
    expect(partners, start, shares.counts[me]);
    CALL(Reduce_scatter, Ireduce_scatter, send, in, ARRAY(shares, counts), MPI_INT, op);
    watched = in_place ? shares.counts[me] : watched;
    CHECK_RESULT();
}

static void scan(int count, int in_place) {
    void *send = contribute(count, in_place);
    expect(me + 1, 0, count);
    CALL(Scan, Iscan, send, in, count, MPI_INT, op);
    CHECK_RESULT();

    // Rank 0 gets nothing, so in place it keeps its input.
    send = contribute(count, in_place);
    expect(me, 0, me > 0 || in_place ? count : 0);
    CALL(Exscan, Iexscan, send, me > 0 || in_place ? in : NULL, count, MPI_INT, op);
    CHECK_RESULT();
}

static void all_of_them(void) {
    MPI_Op ops[2] = {MPI_SUM};
    MPI_Op_create(compose_all, 0, &ops[1]);
    for (int i = 0; i < 2; i++) {
        op = ops[i];
        in_every_size(reduce);
        in_every_size(reduce_scatter);
        if (!is_inter)
            in_every_size(scan);
    }
    MPI_Op_free(&ops[1]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    on_both_kinds(all_of_them);
    MPI_Finalize();
}
