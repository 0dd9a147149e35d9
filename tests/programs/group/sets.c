// Every group constructor gives the right processes in the right order, and refuses bad ranks.
// ranks: 5
#include "../comm/world.h"
#include <limits.h>

static MPI_Group world;

// Checks a group against the digits of its members' world ranks, and frees it.
static void expect(MPI_Group group, const char *members) {
    int size, rank, ranks[5] = {0, 1, 2, 3, 4}, found[5];
    MPI_Group_size(group, &size);
    CHECK_EQ(size, strlen(members));
    CHECK_EQ(group == MPI_GROUP_EMPTY, size == 0);
    MPI_Group_translate_ranks(group, size, ranks, world, found);
    for (int i = 0; i < size; i++)
        CHECK_EQ(found[i], members[i] - '0');
    const char *me = strchr(members, '0' + rank_in(MPI_COMM_WORLD));
    MPI_Group_rank(group, &rank);
    CHECK_EQ(rank, me ? me - members : MPI_UNDEFINED);
    CHECK_EQ(MPI_Group_fromint(MPI_Group_toint(group)), group);
    MPI_Group_free(&group);
    CHECK_EQ(group, MPI_GROUP_NULL);
}

static void bad_input(void) {
    MPI_Group made;
    int result;
    // MPI_COMM_SELF has no handler of its own yet, so errors on no communicator come here.
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Group_incl(world, 2, (int[]){1, 1}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_excl(world, 1, (int[]){5}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_incl(world, -1, (int[]){0}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_incl(world, 1, NULL, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 4, 0}}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 4, -1}}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_range_excl(world, 1, (int[][3]){{0, INT_MAX, 1}}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{INT_MIN, INT_MAX, 1}}, &made),
                MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_translate_ranks(world, 1, (int[]){-7}, world, &result), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_union(world, MPI_GROUP_NULL, &made), MPI_ERR_GROUP);
    MPI_Group freed = world;
    MPI_Group_free(&world);
    CHECK_CLASS(MPI_Group_size(freed, &result), MPI_ERR_GROUP);
}

int main(void) {
    MPI_Group a, b, made;
    int result, found[3];
    MPI_Init(NULL, NULL);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){4, 0, 2}, &a);
    MPI_Group_excl(world, 2, (int[]){4, 0}, &b);

    MPI_Group_union(a, b, &made);
    MPI_Group_compare(made, world, &result);
    CHECK_EQ(result, MPI_SIMILAR);
    expect(made, "40213");
    MPI_Group_intersection(a, world, &made);
    MPI_Group_compare(made, a, &result);
    CHECK_EQ(result, MPI_IDENT);
    expect(made, "402");
    MPI_Group_compare(a, b, &result);
    CHECK_EQ(result, MPI_UNEQUAL);
    MPI_Group_difference(a, b, &made);
    expect(made, "40");
    MPI_Group_difference(a, world, &made);
    expect(made, "");
    MPI_Group_range_incl(world, 2, (int[][3]){{4, 1, -2}, {1, 1, 9}}, &made);
    expect(made, "421");
    MPI_Group_range_excl(world, 1, (int[][3]){{0, 4, 3}}, &made);
    expect(made, "124");

    MPI_Group_translate_ranks(a, 3, (int[]){0, MPI_PROC_NULL, 2}, b, found);
    CHECK(found[0] == MPI_UNDEFINED && found[1] == MPI_PROC_NULL && found[2] == 1);
    expect(a, "402");
    expect(b, "123");
    bad_input();
    MPI_Finalize();
}
