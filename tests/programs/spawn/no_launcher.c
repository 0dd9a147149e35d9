// A program that no launcher started can spawn and publish, and leaves no process behind.
// ranks: 1
#include "../comm/world.h"
#include <errno.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm other;
    if (argc == 1)
        unsetenv("PMI_FD");
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    CHECK_EQ(other == MPI_COMM_NULL, argc == 1);
    if (argc == 1) {
        MPI_Publish_name("", MPI_INFO_NULL, "a port");
        MPI_Comm_spawn(argv[0], (char *[]){"child", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Lookup_name("", MPI_INFO_NULL, port);
    CHECK(strcmp(port, "a port") == 0);
    CHECK_EQ(sum_over(other, 1), argc == 1 ? 2 : 1);
    MPI_Finalize();
    CHECK(wait(NULL) == -1 && errno == ECHILD);
}
