// Each constructor of an intracommunicator gives the right ranks, hints and error handler.
// ranks: 1 2 5
#include "world.h"

static int rank, size;

static void duplicates(void) {
    MPI_Comm copies[4];
    MPI_Request requests[2];
    MPI_Info info, used;
    char name[MPI_MAX_OBJECT_NAME];
    int len;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", " TRUE ");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &copies[0]);
    MPI_Comm_set_name(copies[0], "first  ");
    MPI_Comm_dup(copies[0], &copies[1]);
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, info, &copies[2], &requests[0]);
    MPI_Comm_idup(copies[0], &copies[3], &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "perhaps");
    MPI_Info_set(info, "mpi_assert_exact_length", "true");
    for (int i = 0; i < 4; i++) {
        CHECK_EQ(compare(copies[i], MPI_COMM_WORLD), MPI_CONGRUENT);
        CHECK_EQ(compare(copies[i], copies[i]), MPI_IDENT);
        CHECK_EQ(sum_over(copies[i], i), i * size);
        CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, size, 0, copies[i]), MPI_ERR_RANK);
        MPI_Comm_get_name(copies[i], name, &len);
        CHECK(strcmp(name, i == 0 ? "first" : "") == 0 && len == (int)strlen(name));
        MPI_Comm_set_info(copies[i], info);
        MPI_Comm_get_info(copies[i], &used);
        CHECK(has_hint(used, "mpi_assert_no_any_tag", i % 2 ? "false" : "true"));
        CHECK(has_hint(used, "mpi_assert_exact_length", "true"));
        MPI_Info_free(&used);
        MPI_Comm_free(&copies[i]);
        CHECK_EQ(copies[i], MPI_COMM_NULL);
    }
    MPI_Info_free(&info);
}

// Four ways to the same communicator: the ranks of one parity, in reverse.
static void halves(void) {
    MPI_Comm half, same[3];
    MPI_Group group;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    CHECK_EQ(size_of(half), (size + 1 - rank % 2) / 2);
    CHECK_EQ(rank_in(half), size_of(half) - 1 - rank / 2);
    CHECK_EQ(compare(half, MPI_COMM_WORLD), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
    MPI_Comm_group(half, &group);
    MPI_Comm_create(MPI_COMM_WORLD, group, &same[0]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 7, &same[1]);
    MPI_Comm_create_from_group(group, "halves", MPI_INFO_NULL, MPI_ERRORS_RETURN, &same[2]);
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(compare(half, same[i]), MPI_CONGRUENT);
        CHECK_EQ(sum_over(same[i], 1), size_of(half));
        CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, size, 0, same[i]), MPI_ERR_RANK);
        MPI_Comm_free(&same[i]);
    }
    MPI_Group_free(&group);
    MPI_Comm_free(&half);

    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &half);
    CHECK(rank == 0 ? half == MPI_COMM_NULL : rank_in(half) == rank - 1);
    MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_EMPTY, &half);
    CHECK_EQ(half, MPI_COMM_NULL);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &half);
    CHECK_EQ(compare(half, MPI_COMM_WORLD), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
}

static void bad_input(void) {
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    CHECK_CLASS(MPI_Comm_free(&comm), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_dup(MPI_COMM_NULL, &comm), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_dup(MPI_COMM_WORLD, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_split(MPI_COMM_WORLD, -1, 0, &comm), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_create_group(MPI_COMM_WORLD, world, MPI_ANY_TAG, &comm), MPI_ERR_TAG);
    CHECK_CLASS(MPI_Comm_create_from_group(world, NULL, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm),
                MPI_ERR_ARG);
    if (size > 1)
        CHECK_CLASS(MPI_Comm_create(MPI_COMM_SELF, world, &comm), MPI_ERR_GROUP);
    CHECK_EQ(comm, MPI_COMM_NULL);
}

int main(void) {
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    return_errors();
    duplicates();
    halves();
    bad_input();
    MPI_Finalize();
}
