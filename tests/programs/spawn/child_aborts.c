// A spawned job's failure ends the parent that waits for it.
// ranks: 1
// fails: aborted the job (MPI_Abort or a fatal error) with code 7
// fails: a spawned job failed
#include "../check.h"

int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other, NULL);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
