#include <mpi.h>

void part(void);

int main(void) {
    MPI_Init(0, 0);
    part();
    return MPI_Finalize();
}
