// Derived types in messages: different types at the two ends, MPI_BOTTOM, and partial elements.
// ranks: 1 2
#include "types.h"

static int next, previous;

// Large enough for many fragments. The types are freed while the transfers are under way.
static void transpose(void) {
    enum { N = 301 };
    static double matrix[N][N], transposed[N][N];
    MPI_Datatype column, narrow, spread;
    MPI_Request requests[2];
    for (int i = 0; i < N * N; i++)
        matrix[i / N][i % N] = i;
    OK(MPI_Type_vector(N, 1, N, MPI_DOUBLE, &column));
    OK(MPI_Type_create_resized(column, 0, sizeof(double), &narrow));
    OK(MPI_Type_vector(N, N, -N, MPI_DOUBLE, &spread));
    OK(MPI_Type_commit(&narrow));
    OK(MPI_Type_commit(&spread));
    OK(MPI_Irecv(transposed[N - 1], 1, spread, previous, 0, MPI_COMM_WORLD, &requests[0]));
    OK(MPI_Isend(matrix, N, narrow, next, 0, MPI_COMM_WORLD, &requests[1]));
    OK(MPI_Type_free(&column));
    OK(MPI_Type_free(&narrow));
    OK(MPI_Type_free(&spread));
    OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    for (int i = 0; i < N * N; i++)
        CHECK(transposed[N - 1 - i % N][i / N] == i);
}

static void absolute_addresses(void) {
    static int far_away = 7;
    int nearby = 8, received[2];
    MPI_Aint at[2];
    MPI_Datatype both;
    OK(MPI_Get_address(&far_away, &at[0]));
    OK(MPI_Get_address(&nearby, &at[1]));
    OK(MPI_Type_create_hindexed_block(2, 1, at, MPI_INT, &both));
    OK(MPI_Type_commit(&both));
    OK(MPI_Sendrecv(MPI_BOTTOM, 1, both, next, 0, received, 2, MPI_INT, previous, 0, MPI_COMM_WORLD,
                    MPI_STATUS_IGNORE));
    CHECK(received[0] == 7 && received[1] == 8);
    OK(MPI_Type_free(&both));
}

static void counts(void) {
    int sent[3] = {1, 2, 3}, received[6] = {0}, count;
    MPI_Count big;
    MPI_Status status;
    MPI_Datatype two, none;
    OK(MPI_Type_vector(2, 1, 2, MPI_INT, &two));
    OK(MPI_Type_contiguous(0, MPI_INT, &none));
    OK(MPI_Type_commit(&two));
    OK(MPI_Type_commit(&none));
    OK(MPI_Sendrecv(sent, 3, MPI_INT, next, 0, received, 2, two, previous, 0, MPI_COMM_WORLD, &status));
    CHECK(received[0] == 1 && received[1] == 0 && received[2] == 2 && received[3] == 3 && !received[5]);
    CHECK(MPI_Get_count(&status, two, &count) == MPI_SUCCESS && count == MPI_UNDEFINED);
    CHECK(MPI_Get_elements(&status, two, &count) == MPI_SUCCESS && count == 3);
    CHECK(MPI_Get_elements(&status, MPI_DOUBLE, &count) == MPI_SUCCESS && count == MPI_UNDEFINED);

    OK(MPI_Status_set_elements(&status, two, 4));
    CHECK(MPI_Get_count(&status, two, &count) == MPI_SUCCESS && count == 2);
    OK(MPI_Status_set_elements_c(&status, two, (MPI_Count)1 << 40));
    CHECK(MPI_Get_count(&status, two, &count) == MPI_SUCCESS && count == MPI_UNDEFINED);
    CHECK(MPI_Get_count_c(&status, two, &big) == MPI_SUCCESS && big == (MPI_Count)1 << 39);
    CHECK(MPI_Get_elements_c(&status, two, &big) == MPI_SUCCESS && big == (MPI_Count)1 << 40);
    OK(MPI_Status_set_elements_x(&status, MPI_INT, 0));
    CHECK(MPI_Get_elements_x(&status, none, &big) == MPI_SUCCESS && big == 0);
    CHECK(MPI_Get_count(&status, none, &count) == MPI_SUCCESS && count == 0);
    OK(MPI_Type_free(&two));
    OK(MPI_Type_free(&none));
}

int main(void) {
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    transpose();
    absolute_addresses();
    counts();
    MPI_Finalize();
}
