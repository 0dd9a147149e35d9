// Every rank trades a message with every other, then a large one with its neighbours.
#include "../../programs/check.h"

enum { LARGE = 1 << 18 };
static int sent[LARGE], received[LARGE];

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 1; step < size; step++) {
        int to = (rank + step) % size, from = (rank + size - step) % size;
        int count = step == 1 ? LARGE : 1;
        sent[count - 1] = rank;
        MPI_Sendrecv(sent, count, MPI_INT, to, 0, received, count, MPI_INT, from, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQ(received[count - 1], from);
    }
    if (rank == 0)
        printf("%d ranks met\n", size);
    MPI_Finalize();
    return 0;
}
