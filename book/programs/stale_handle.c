// Keeps a copy of a request's handle, and uses it after the request is gone.
#include <mpi.h>
#include <stdio.h>

int main(void) {
    int value;
    MPI_Request first, second, copy;
    MPI_Init(NULL, NULL);
    printf("MPI_COMM_WORLD is %p\n", (void *)MPI_COMM_WORLD);

    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &first);
    printf("first is  %p\n", (void *)first);
    copy = first;
    MPI_Wait(&first, MPI_STATUS_IGNORE);

    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &second);
    printf("second is %p\n", (void *)second);
    MPI_Wait(&copy, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
