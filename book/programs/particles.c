// Broadcasts an array of structs, leaving out the field that means nothing on another rank.
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>

struct particle { int id; double at[2]; struct particle *next; };

int main(int argc, char **argv) {
    int rank, lengths[] = {1, 2};
    MPI_Aint offsets[] = {offsetof(struct particle, id), offsetof(struct particle, at)};
    MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE}, fields, particle;
    struct particle all[2] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Type_create_struct(2, lengths, offsets, types, &fields);
    MPI_Type_create_resized(fields, 0, sizeof(struct particle), &particle);
    MPI_Type_commit(&particle);

    for (int i = 0; rank == 0 && i < 2; i++) all[i] = (struct particle){i + 1, {0.5, 2.5}, NULL};
    MPI_Bcast(all, 2, particle, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 1 && i < 2; i++)
        printf("particle %d is at %g, %g\n", all[i].id, all[i].at[0], all[i].at[1]);

    MPI_Type_free(&fields);
    MPI_Type_free(&particle);
    MPI_Finalize();
    return 0;
}
