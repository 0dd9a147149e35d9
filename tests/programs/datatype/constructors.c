// Every constructor, in its int and its large-count form, selects the elements that it should.
// ranks: 1
#include "types.h"

static const int lengths[] = {2, 0, 1}, places[] = {4, 9, -1};
static const MPI_Count big_lengths[] = {2, 0, 1}, big_places[] = {4, 9, -1};
static const MPI_Aint bytes[] = {16, 36, -4};
static const MPI_Count big_bytes[] = {16, 36, -4};

static void regular(int large) {
    MPI_Datatype t;
    OK((large ? MPI_Type_contiguous_c(3, MPI_INT, &t) : MPI_Type_contiguous(3, MPI_INT, &t)));
    CHECK_SELECTS(t, 0, 1, 2);
    OK((large ? MPI_Type_vector_c(2, 2, -3, MPI_INT, &t) : MPI_Type_vector(2, 2, -3, MPI_INT, &t)));
    CHECK_BOUNDS(t, -12, 20);
    CHECK_SELECTS(t, 0, 1, -3, -2);
    OK((large ? MPI_Type_create_hvector_c(2, 2, 20, MPI_INT, &t)
              : MPI_Type_create_hvector(2, 2, 20, MPI_INT, &t)));
    CHECK_SELECTS(t, 0, 1, 5, 6);
}

// Whichever constructor made it, an extent is rounded up to the alignment of the data.
static void padded(void) {
    MPI_Datatype t, resized;
    MPI_Aint at[] = {0, 9};
    OK(MPI_Type_create_hvector(2, 1, 5, MPI_INT, &t));
    CHECK_BOUNDS(t, 0, 12);
    OK(MPI_Type_free(&t));
    OK(MPI_Type_create_hindexed_block(2, 1, at, MPI_INT, &t));
    CHECK_BOUNDS(t, 0, 16);
    OK(MPI_Type_free(&t));
    OK(MPI_Type_create_resized(MPI_INT, 0, 4, &resized));
    OK(MPI_Type_create_hvector(2, 1, 5, resized, &t));
    CHECK_BOUNDS(t, 0, 9);
    OK(MPI_Type_free(&t));
    OK(MPI_Type_free(&resized));
}

static void irregular(int large) {
    MPI_Datatype t, ints[] = {MPI_INT, MPI_DOUBLE, MPI_2INT};
    OK((large ? MPI_Type_indexed_c(3, big_lengths, big_places, MPI_INT, &t)
              : MPI_Type_indexed(3, lengths, places, MPI_INT, &t)));
    CHECK_BOUNDS(t, -4, 28); // The empty block does not count.
    CHECK_SELECTS(t, 4, 5, -1);
    OK((large ? MPI_Type_create_hindexed_c(3, big_lengths, big_bytes, MPI_INT, &t)
              : MPI_Type_create_hindexed(3, lengths, bytes, MPI_INT, &t)));
    CHECK_SELECTS(t, 4, 5, -1);
    OK((large ? MPI_Type_create_indexed_block_c(3, 2, big_places, MPI_INT, &t)
              : MPI_Type_create_indexed_block(3, 2, places, MPI_INT, &t)));
    CHECK_SELECTS(t, 4, 5, 9, 10, -1, 0);
    OK((large ? MPI_Type_create_hindexed_block_c(3, 1, big_bytes, MPI_INT, &t)
              : MPI_Type_create_hindexed_block(3, 1, bytes, MPI_INT, &t)));
    CHECK_SELECTS(t, 4, 9, -1);
    OK((large ? MPI_Type_create_struct_c(3, big_lengths, big_bytes, ints, &t)
              : MPI_Type_create_struct(3, lengths, bytes, ints, &t)));
    CHECK_SELECTS(t, 4, 5, -1, 0);
}

static void arrays(int large) {
    MPI_Datatype t;
    int sizes[] = {4, 5}, subsizes[] = {2, 2}, starts[] = {1, 2}, grid[] = {2, 2};
    MPI_Count big_sizes[] = {4, 5}, big_subsizes[] = {2, 2}, big_starts[] = {1, 2};
    int how[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2};
    OK((large ? MPI_Type_create_subarray_c(2, big_sizes, big_subsizes, big_starts, MPI_ORDER_C, MPI_INT, &t)
              : MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT, &t)));
    CHECK_BOUNDS(t, 0, 80);
    CHECK_SELECTS(t, 7, 8, 12, 13);
    OK(MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_FORTRAN, MPI_INT, &t));
    CHECK_SELECTS(t, 9, 10, 13, 14);
    OK((large ? MPI_Type_create_darray_c(4, 2, 2, big_sizes, how, blocks, grid, MPI_ORDER_C, MPI_INT, &t)
              : MPI_Type_create_darray(4, 2, 2, sizes, how, blocks, grid, MPI_ORDER_C, MPI_INT, &t)));
    CHECK_BOUNDS(t, 0, 80);
    CHECK_SELECTS(t, 10, 11, 14, 15, 16, 19);
}

// A type outlives the handles of the types that it was made from.
static void resized_and_duplicated(int large) {
    MPI_Datatype backwards, three, copy;
    OK((large ? MPI_Type_create_resized_c(MPI_INT, 4, -8, &backwards)
              : MPI_Type_create_resized(MPI_INT, 4, -8, &backwards)));
    CHECK_BOUNDS(backwards, 4, -8);
    OK(MPI_Type_contiguous(3, backwards, &three));
    OK(MPI_Type_free(&backwards));
    OK(MPI_Type_dup(three, &copy));
    OK(MPI_Type_free(&three));
    CHECK_SELECTS(copy, 0, -2, -4);
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (int large = 0; large < 2; large++) {
        regular(large);
        irregular(large);
        arrays(large);
        resized_and_duplicated(large);
    }
    MPI_Datatype empty;
    OK(MPI_Type_create_struct(0, NULL, NULL, NULL, &empty));
    CHECK_BOUNDS(empty, 0, 0);
    OK(MPI_Type_free(&empty));
    padded();
    MPI_Finalize();
}
