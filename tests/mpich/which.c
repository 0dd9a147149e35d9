// Says which library it runs on, and where. With an argument, it spawns one more of itself on that host.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, ranks = 1;
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Get_library_version(version, &length);
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%.9s, %d on %s\n", version, ranks, getenv("ON") ? getenv("ON") : "this host");
    MPI_Comm_get_parent(&other);
    if (argc > 1) {
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "host", argv[1]);
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, info, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    }
    if (other != MPI_COMM_NULL) MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
