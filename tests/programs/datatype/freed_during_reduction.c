// A nonblocking reduction outlives its operator and datatype, and the function may still ask about
// the datatype that it is given.
// ranks: 2 3
#include "types.h"

// Appends decimal digits, so the result shows the order of the ranks.
static void append(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK_BOUNDS(*type, 0, 2 * sizeof(int));
    for (int i = 0; i < 2 * *length; i += 2) {
        int *right = (int *)inout + i, shift = 10;
        while (shift <= *right)
            shift *= 10;
        *right += ((int *)in)[i] * shift;
    }
}

int main(void) {
    int rank, size;
    MPI_Datatype spaced;
    MPI_Op op;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int mine[] = {1 + rank, 0, 4 + rank}, all[] = {0, -1, 0};
    OK(MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced));
    OK(MPI_Type_commit(&spaced));
    OK(MPI_Op_create(append, 0, &op));
    OK(MPI_Iallreduce(mine, all, 2, spaced, op, MPI_COMM_WORLD, &request));
    OK(MPI_Type_free(&spaced));
    OK(MPI_Op_free(&op));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK_EQ(all[0], size == 2 ? 12 : 123);
    CHECK_EQ(all[1], -1);
    CHECK_EQ(all[2], size == 2 ? 45 : 456);
    MPI_Finalize();
}
