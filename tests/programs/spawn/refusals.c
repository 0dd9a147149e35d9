// A job that cannot start is an error on every parent, and the parents carry on.
// ranks: 2
#include "../comm/world.h"

static void expect_refusal(const char *program, const char *key, const char *value, const char *why) {
    char text[MPI_MAX_ERROR_STRING];
    MPI_Comm children;
    MPI_Info info;
    int len, codes[2] = {0, 0};
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    int code = MPI_Comm_spawn(program, MPI_ARGV_NULL, 2, info, 0, MPI_COMM_WORLD, &children, codes);
    CHECK_CLASS(code, MPI_ERR_SPAWN);
    CHECK_EQ(children, MPI_COMM_NULL);
    if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK(codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
    MPI_Error_string(code, text, &len);
    check_that(strstr(text, why) != NULL, __FILE__, __LINE__, "%s lacks %s", text, why);
    MPI_Info_free(&info);
}

int main(int argc, char **argv) {
    MPI_Comm children, world = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    return_errors();
    expect_refusal("no-such-program", "unknown", "hint", "was not found");
    expect_refusal("true", "unknown", "hint", "without calling MPI_Init");
    expect_refusal("false", "unknown", "hint", "exited with code 1");
    expect_refusal(argv[0], "wdir", "no-such-folder", "there is no folder");
    expect_refusal(argv[0], "host", "no such host", "is not a host name");
    expect_refusal(argv[0], "hostfile", "no-such-file", "host file");
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 0, MPI_INFO_NULL, 0, world, &children, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 1 << 30, MPI_INFO_NULL, 0, world, &children, NULL),
                MPI_ERR_SPAWN);
    CHECK_CLASS(MPI_Comm_spawn("true", NULL, 1, MPI_INFO_NULL, 2, world, &children, NULL), MPI_ERR_ROOT);
    CHECK_CLASS(MPI_Comm_spawn_multiple(0, NULL, NULL, NULL, NULL, 0, world, &children, NULL),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_disconnect(&world), MPI_ERR_COMM);
    MPI_Finalize();
}
