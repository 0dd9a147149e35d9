#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, one = 1, ticket, *counter;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    // Only rank 0 exposes any memory.
    MPI_Aint bytes = rank == 0 ? sizeof(int) : 0;
    MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &win);

    MPI_Win_fence(0, win);
    int first = 100;
    if (rank == 1)
        MPI_Put(&first, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);

    // Rank 0 has no line that answers this.
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_unlock(0, win);
    printf("ticket %d\n", ticket);

    MPI_Win_free(&win);
    MPI_Finalize();
}
