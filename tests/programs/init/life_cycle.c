// What a program can ask before MPI_Init, while MPI runs, and after MPI_Finalize.
// ranks: 1 3
#include <string.h>
#include <unistd.h>

#include "../check.h"

static void check_state(int initialized, int finalized) {
    int flag, major, minor, len;
    MPI_Initialized(&flag);
    CHECK_EQ(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQ(flag, finalized);
    MPI_Get_version(&major, &minor);
    CHECK(major == 5 && minor == 0);
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &len);
    CHECK(strstr(version, "Glass MPI ") == version && len == (int)strlen(version));
}

int main(int argc, char **argv) {
    check_state(0, 0);
    int provided, is_main, rank, size, len;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    check_state(1, 0);
    MPI_Is_thread_main(&is_main);
    CHECK(provided == MPI_THREAD_FUNNELED && is_main);

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(rank == atoi(getenv("PMI_RANK")) && size == atoi(getenv("PMI_SIZE")));
    MPI_Comm_rank(MPI_COMM_SELF, &rank);
    MPI_Comm_size(MPI_COMM_SELF, &size);
    CHECK(rank == 0 && size == 1);

    char name[MPI_MAX_PROCESSOR_NAME], host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &len);
    gethostname(host, sizeof host);
    CHECK(strcmp(name, host) == 0 && len == (int)strlen(host));

    double start = MPI_Wtime();
    usleep(10000);
    CHECK(MPI_Wtime() - start >= 0.01 && MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
    MPI_Finalize();
    check_state(1, 1);
}
