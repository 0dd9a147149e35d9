// A call before MPI_Init says so.
// ranks: 1
// fails: MPI_Comm_rank on rank 0: MPI is not running yet; call MPI_Init first
#include <mpi.h>

int main(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}
