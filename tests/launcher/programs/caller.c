// Says how large its job is. With an argument, it runs that command before, during and after MPI.
// With FORK set, a child that it forks does all that.
#include <sys/wait.h>
#include <unistd.h>

#include "../../programs/check.h"

int main(int argc, char **argv) {
    int size, ranks = 1;
    int status;
    if (getenv("FORK") && fork() && wait(&status) > 0) return status != 0;
    if (argc > 1) CHECK_EQ(system(argv[1]), 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1) CHECK_EQ(system(argv[1]), 0);
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(ranks, size);
    printf("job of %d\n", size);
    MPI_Finalize();
    if (argc > 1) CHECK_EQ(system(argv[1]), 0);
    return 0;
}
