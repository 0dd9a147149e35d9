// On a much-used communicator, a count far below the root's is an error and not a hang.
// ranks: 2 3
// fails: MPI_ERR_TRUNCATE
#include "forms.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    for (int i = 0; i < 8; i++)
        MPI_Barrier(comm);
    MPI_Bcast(in, me == 0 ? LONGEST : 1, MPI_INT, 0, comm);
    MPI_Finalize();
}
