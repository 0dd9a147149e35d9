// A parent, its child and its grandchild, which say where they are and then wait for one another.
// Each argument is a generation's fate: `hang`, `segfault`, `late` (exit 3 at the end) or `end`.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    MPI_Comm parent, child = MPI_COMM_NULL;
    MPI_Info info;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    MPI_Info_create(&info);
    if (getenv("CHILD_HOST"))
        MPI_Info_set(info, "host", getenv("CHILD_HOST"));
    if (argc > 2)
        MPI_Comm_spawn(argv[0], &argv[2], 1, info, 0, MPI_COMM_WORLD, &child, MPI_ERRCODES_IGNORE);
    printf("ready on %s\n", getenv("ON") ? getenv("ON") : "this host");
    fflush(stdout);
    if (child != MPI_COMM_NULL)
        MPI_Barrier(child);
    if (strcmp(argv[1], "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(argv[1], "hang") == 0)
        pause();
    if (parent != MPI_COMM_NULL)
        MPI_Barrier(parent);
    MPI_Finalize();
    return strcmp(argv[1], "late") == 0 ? 3 : 0;
}
