// Children get their arguments and folder, see published names, spawn in turn and meet cousins.
// ranks: 1 2
#include "../comm/world.h"
#include <unistd.h>

enum { LARGE = 1 << 18 };
static char *awkward[] = {"child", "", ":", "two\nlines \\ \xff", "-n", NULL};

// Every pair of processes swaps a message that is too long to go eagerly.
static void all_talk(MPI_Comm inter, int high, int expected_size) {
    static char out[8 * LARGE], in[8 * LARGE];
    MPI_Comm all;
    MPI_Intercomm_merge(inter, high, &all);
    CHECK_EQ(size_of(all), expected_size);
    memset(out, rank_in(all), sizeof out);
    MPI_Alltoall(out, LARGE, MPI_CHAR, in, LARGE, MPI_CHAR, all);
    for (int rank = 0; rank < expected_size; rank++)
        CHECK_EQ(in[(rank + 1) * LARGE - 1], rank);
    MPI_Comm_free(&all);
}

// Joins the parents and the first children, on one side, to the second children.
static void meet_cousins(MPI_Comm side, MPI_Comm bridge, int is_second) {
    MPI_Comm cousins;
    int others;
    MPI_Intercomm_create(side, 0, bridge, 0, 0, &cousins);
    MPI_Comm_remote_size(cousins, &others);
    all_talk(cousins, is_second, size_of(side) + others);
}

static void parent(char *program) {
    MPI_Comm first, second, merged;
    MPI_Info infos[2] = {MPI_INFO_NULL};
    int codes[2] = {-1, -1}, root = size_of(MPI_COMM_WORLD) - 1;
    int is_root = rank_in(MPI_COMM_WORLD) == root;
    if (is_root)
        MPI_Publish_name("the family", MPI_INFO_NULL, "any text");
    MPI_Comm_spawn(is_root ? program : NULL, awkward, is_root ? 2 : -1, MPI_INFO_NULL, root,
                   MPI_COMM_WORLD, &first, codes);
    CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS);
    MPI_Info_create(&infos[1]);
    MPI_Info_set(infos[1], "wdir", "/");
    MPI_Comm_spawn_multiple(2, (char *[]){program, program}, MPI_ARGVS_NULL, (int[]){1, 1}, infos, 0,
                            MPI_COMM_WORLD, &second, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(first, 0, &merged);
    meet_cousins(merged, second, 0);
    MPI_Comm_disconnect(&first);
}

static void first_child(MPI_Comm parents, int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm merged;
    int len;
    CHECK_EQ(argc, 6);
    for (int i = 1; i < argc; i++)
        CHECK(strcmp(argv[i], awkward[i - 1]) == 0);
    MPI_Comm_get_name(parents, port, &len);
    CHECK(strcmp(port, "MPI_COMM_PARENT") == 0);
    MPI_Intercomm_merge(parents, 1, &merged);
    meet_cousins(merged, MPI_COMM_NULL, 0);
    MPI_Comm_disconnect(&parents);
    MPI_Comm_get_parent(&parents);
    CHECK_EQ(parents, MPI_COMM_NULL);
}

static void second_child(MPI_Comm parents, char *program) {
    char folder[4096];
    MPI_Comm grandchild;
    int *number, *universe, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);
    CHECK(found && *number == rank_in(MPI_COMM_WORLD));
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
    CHECK(found && *universe > size_of(MPI_COMM_WORLD));
    CHECK_EQ(strcmp(getcwd(folder, sizeof folder), "/") == 0, *number == 1);
    meet_cousins(MPI_COMM_WORLD, parents, 1);
    MPI_Comm_spawn(program, (char *[]){"grandchild", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                   &grandchild, MPI_ERRCODES_IGNORE);
    all_talk(grandchild, 0, 3);
}

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm parents;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parents);
    if (parents == MPI_COMM_NULL)
        parent(argv[0]);
    else if (argc == 1)
        second_child(parents, argv[0]);
    else if (strcmp(argv[1], "child") == 0)
        first_child(parents, argc, argv);
    else
        all_talk(parents, 1, 3);
    MPI_Lookup_name("the family", MPI_INFO_NULL, port);
    CHECK(strcmp(port, "any text") == 0);
    MPI_Finalize();
}
