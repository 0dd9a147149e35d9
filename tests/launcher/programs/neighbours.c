// Shares a window with the ranks that MPI_COMM_TYPE_SHARED names, and prints how many rank 0 has.
// Before that, rank 0 sends to a rank that is outside MPI, and computes while a long message is due.
#include "../../programs/check.h"
#include <unistd.h>

enum { LARGE = 1 << 18 };
static int numbers[LARGE];

int main(int argc, char **argv) {
    int rank, near_rank, near_size, unit, *ours, *theirs;
    MPI_Aint bytes;
    MPI_Comm near;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Request send;
        for (int i = 0; i < LARGE; i++)
            numbers[i] = i;
        MPI_Isend(numbers, LARGE, MPI_INT, 1, 0, MPI_COMM_WORLD, &send);
        fclose(fopen("sent", "w"));
        usleep(200000);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        while (unlink("sent") != 0)
            usleep(1000);
        // In PID namespaces both ranks are process 1, so a fetch by number would read this array.
        MPI_Recv(numbers, LARGE, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < LARGE; i++)
            CHECK_EQ(numbers[i], i);
    }

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &near);
    MPI_Comm_rank(near, &near_rank);
    MPI_Comm_size(near, &near_size);
    MPI_Win_allocate_shared(sizeof *ours, 1, MPI_INFO_NULL, near, &ours, &win);
    *ours = near_rank;
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, near_size - 1, &bytes, &unit, &theirs);
    CHECK_EQ(*theirs, near_size - 1);
    MPI_Win_free(&win);
    if (rank == 0)
        printf("%d share memory\n", near_size);
    return MPI_Finalize();
}
