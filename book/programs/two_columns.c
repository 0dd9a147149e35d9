// Tries to take two columns of a 3 x 4 matrix. Any argument makes it resize the type first.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int memory[24], got[6]; // The matrix is the first 12; the rest is someone else's.
    MPI_Datatype column, narrow;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 24; i++)
        memory[i] = i < 12 ? i : -1;

    MPI_Type_vector(3, 1, 4, MPI_INT, &column);
    MPI_Type_create_resized(column, 0, sizeof(int), &narrow);
    MPI_Type_commit(&column);
    MPI_Type_commit(&narrow);
    MPI_Sendrecv(memory, 2, argc > 1 ? narrow : column, 0, 0, got, 6, MPI_INT, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    printf("%d %d %d | %d %d %d\n", got[0], got[1], got[2], got[3], got[4], got[5]);

    MPI_Type_free(&column);
    MPI_Type_free(&narrow);
    MPI_Finalize();
    return 0;
}
