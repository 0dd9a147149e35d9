// A manager starts three copies of itself, and adds up what they send back.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Comm others;
    int rank, size, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        const char *program = argc > 1 ? argv[1] : argv[0];
        MPI_Comm_spawn(program, MPI_ARGV_NULL, 3, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others,
                       MPI_ERRCODES_IGNORE);
        MPI_Reduce(NULL, &sum, 1, MPI_INT, MPI_SUM, MPI_ROOT, others);
        printf("the manager is rank %d of %d, and got %d\n", rank, size, sum);
    } else {
        printf("a worker is rank %d of %d\n", rank, size);
        MPI_Reduce(&rank, NULL, 1, MPI_INT, MPI_SUM, 0, others);
    }
    MPI_Comm_disconnect(&others);
    MPI_Finalize();
    return 0;
}
