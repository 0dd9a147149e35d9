// Says what the launcher has told the job about itself. With an argument, the last rank comes to
// MPI_Finalize so many seconds late.
#include "../../programs/check.h"
#include <unistd.h>

static int attribute(int key) {
    int *value, is_set;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &is_set);
    return is_set ? *value : -1;
}

int main(int argc, char **argv) {
    int rank, size, neighbours, sum, is_set, room = 16;
    char most[16];
    MPI_Comm host;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &neighbours);
    MPI_Comm_free(&host);
    MPI_Info_get_string(MPI_INFO_ENV, "maxprocs", &room, most, &is_set);
    CHECK_EQ(atoi(most), size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(sum, size * (size - 1) / 2);
    if (rank == size - 1) {
        printf("%d ranks, %d on the last host, in program %d\n", size, neighbours, attribute(MPI_APPNUM));
        sleep(argc > 1 ? atoi(argv[1]) : 0);
    }
    MPI_Finalize();
    return 0;
}
