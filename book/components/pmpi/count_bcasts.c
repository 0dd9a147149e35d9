// A profiler: it counts the program's broadcasts, and leaves the work to the library.
#include <mpi.h>
#include <stdio.h>

static long calls, bytes;

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
    int size;
    PMPI_Type_size(datatype, &size);
    calls += 1;
    bytes += (long)count * size;
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Finalize(void) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("MPI_Bcast: %ld calls, %ld bytes\n", calls, bytes);
    return PMPI_Finalize();
}
