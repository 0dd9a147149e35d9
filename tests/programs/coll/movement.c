// Every form of the collectives that move data, within one group and between two.
// ranks: 1 2 5
// flags: --mca coll_sm_stage_size 2k
// flags: --mca modex_simulated_hosts 2 --mca btl sm,tcp,self
#include "forms.h"

// What is not significant on a rank is null there.
#define OR_NULL(is_significant, buffer) ((is_significant) ? (buffer) : NULL)
#define TYPE_IF(is_significant) ((is_significant) ? MPI_INT : MPI_DATATYPE_NULL)

static void bcast(int count, int in_place) {
    (void)in_place;
    struct root root = last_rank();
    int takes_part = root.is_me || root.has_block;
    clear(count);
    fill(in, root.is_me ? count : 0, 77);
    fill(expected, takes_part ? count : 0, 77);
    CALL(Bcast, Ibcast, OR_NULL(takes_part, in), count, TYPE_IF(takes_part), root.argument);
    CHECK_RESULT();
}

// Gets ready to collect everyone's block, and returns this rank's sendbuf.
static void *collecting(const struct blocks *all, int count, int gets_all, int in_place) {
    clear(count);
    for (int from = 0; gets_all && from < partners; from++)
        fill(expected + all->displs[from], all->counts[from], first(other_side, from, 0));
    in_place &= gets_all;
    fill(in_place ? in + all->displs[me] : out, all->counts[me], first(side, me, 0));
    return in_place ? MPI_IN_PLACE : out;
}

static void gather(int count, int in_place) {
    struct root root = last_rank();
    struct blocks all = even(count);
    void *send = collecting(&all, count, root.is_me, in_place);
    CALL(Gather, Igather, OR_NULL(root.has_block, send), count, TYPE_IF(root.has_block),
         OR_NULL(root.is_me, in), count, TYPE_IF(root.is_me), root.argument);
    CHECK_RESULT();

    all = uneven(count, 1);
    send = collecting(&all, count, root.is_me, in_place);
    CALL(Gatherv, Igatherv, send, all.counts[me], MPI_INT, OR_NULL(root.is_me, in),
         OR_NULL(root.is_me, ARRAY(all, counts)), OR_NULL(root.is_me, ARRAY(all, displs)),
         TYPE_IF(root.is_me), root.argument);
    CHECK_RESULT();
}

static void allgather(int count, int in_place) {
    struct blocks all = even(count);
    void *send = collecting(&all, count, 1, in_place);
    CALL(Allgather, Iallgather, send, count, TYPE_IF(!in_place), in, count, MPI_INT);
    CHECK_RESULT();

    all = uneven(count, 1);
    send = collecting(&all, count, 1, in_place);
    CALL(Allgatherv, Iallgatherv, send, all.counts[me], TYPE_IF(!in_place), in, V(all));
    CHECK_RESULT();
}

// Gets ready for the root to deal its blocks, and returns this rank's recvbuf.
static void *dealing(const struct blocks *all, int count, struct root root, int in_place) {
    clear(count);
    for (int to = 0; to < partners; to++)
        fill(out + all->displs[to], all->counts[to], first(0, 0, to));
    if (in_place && root.is_me)
        return MPI_IN_PLACE;
    fill(expected, root.has_block ? all->counts[me] : 0, first(0, 0, me));
    return OR_NULL(root.has_block, in);
}

static void scatter(int count, int in_place) {
    struct root root = last_rank();
    struct blocks all = even(count);
    void *recv = dealing(&all, count, root, in_place);
    CALL(Scatter, Iscatter, OR_NULL(root.is_me, out), count, TYPE_IF(root.is_me), recv, count,
         TYPE_IF(root.has_block), root.argument);
    CHECK_RESULT();

    all = uneven(count, 1);
    recv = dealing(&all, count, root, in_place);
    CALL(Scatterv, Iscatterv, out, V(all), recv, all.counts[me], MPI_INT, root.argument);
    CHECK_RESULT();
}

// Gets ready for an exchange with every partner, and returns this rank's sendbuf.
static void *exchanging(const struct blocks *all, int count, int in_place) {
    clear(count);
    for (int rank = 0; rank < partners; rank++) {
        fill((in_place ? in : out) + all->displs[rank], all->counts[rank], first(side, me, rank));
        fill(expected + all->displs[rank], all->counts[rank], first(other_side, rank, me));
    }
    return in_place ? MPI_IN_PLACE : out;
}

static void alltoall(int count, int in_place) {
    struct blocks all = even(count);
    void *send = exchanging(&all, count, in_place);
    CALL(Alltoall, Ialltoall, send, count, TYPE_IF(!in_place), in, count, MPI_INT);
    CHECK_RESULT();

    all = uneven(count, me + 1);
    send = exchanging(&all, count, in_place);
    CALL(Alltoallv, Ialltoallv, send, V(all), in, V(all));
    CHECK_RESULT();

    send = exchanging(&all, count, in_place);
    CALL(Alltoallw, Ialltoallw, send, W(all), in, W(all));
    CHECK_RESULT();
}

static void all_of_them(void) {
    in_every_size(bcast);
    in_every_size(gather);
    in_every_size(allgather);
    in_every_size(scatter);
    in_every_size(alltoall);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    on_both_kinds(all_of_them);
    MPI_Finalize();
}
