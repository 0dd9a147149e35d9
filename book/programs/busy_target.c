// Rank 0 exposes a variable, and makes no MPI call for two seconds. Can rank 1 write to it meanwhile?
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, exposed = 0, value = 7;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    if (rank == 0) {
        sleep(2); // Stands for a computation.
    } else if (rank == 1) {
        usleep(200000); // Lets rank 0 leave MPI.
        double start = MPI_Wtime();
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
        MPI_Win_unlock(0, win);
        printf("the put completed %s rank 0 computed\n", MPI_Wtime() - start < 1 ? "while" : "only after");
    }

    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
