// Intercommunicators are made, duplicated, split, narrowed and merged.
// ranks: 2 5
#include "world.h"

static int remote_size(MPI_Comm comm) {
    int size, is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    CHECK(is_inter);
    MPI_Comm_remote_size(comm, &size);
    CHECK_EQ(sum_over(comm, 1), size);
    return size;
}

int main(void) {
    MPI_Comm half, inter, made;
    MPI_Group ours, theirs, last;
    MPI_Init(NULL, NULL);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD), is_odd = rank % 2, number;
    MPI_Comm_split(MPI_COMM_WORLD, is_odd, 0, &half);
    int here = size_of(half), there = size - here, place = rank / 2;

    // Only the leader's peer_comm counts.
    MPI_Intercomm_create(half, 0, place ? MPI_COMM_NULL : MPI_COMM_WORLD, !is_odd, 3, &inter);
    CHECK(remote_size(inter) == there && size_of(inter) == here && rank_in(inter) == place);
    CHECK_EQ(compare(inter, half), MPI_UNEQUAL);
    MPI_Comm_dup(inter, &made);
    CHECK(compare(inter, made) == MPI_CONGRUENT && remote_size(made) == there);

    MPI_Comm_group(inter, &ours);
    MPI_Comm_remote_group(inter, &theirs);
    MPI_Intercomm_create_from_groups(ours, here - 1, theirs, there - 1, "halves", MPI_INFO_NULL,
                                     MPI_ERRORS_ABORT, &made);
    CHECK(compare(inter, made) == MPI_CONGRUENT && remote_size(made) == there);

    // A colour that only one side has makes nothing.
    MPI_Comm_split(inter, place, 0, &made);
    CHECK(place < there ? remote_size(made) == 1 : made == MPI_COMM_NULL);
    MPI_Group_incl(ours, 1, (int[]){here - 1}, &last);
    MPI_Comm_create(inter, last, &made);
    CHECK(place == here - 1 ? remote_size(made) == 1 : made == MPI_COMM_NULL);

    MPI_Intercomm_merge(inter, !is_odd, &made);
    CHECK_EQ(rank_in(made), is_odd ? place : there + place);
    MPI_Intercomm_merge(inter, 1, &made);
    CHECK_EQ(sum_over(made, 1 << rank_in(made)), (1 << size) - 1);

    return_errors();
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Comm_remote_size(half, &number), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_merge(half, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_create_group(inter, ours, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Cart_create(inter, 0, NULL, NULL, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_create(half, here, MPI_COMM_WORLD, 0, 0, &made), MPI_ERR_RANK);
    // What only the leader can see still fails on every rank.
    CHECK_CLASS(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, size, 0, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, is_odd, 0, &made), MPI_ERR_RANK);
    MPI_Finalize();
}
