// Predefined and user-defined operators, on types with and without gaps.
// ranks: 1
#include "types.h"
#include <complex.h>

static MPI_Datatype expected_type;
static MPI_Aint first, step; // In ints: where the elements of `expected_type` lie.

// Not commutative, and calls back into MPI.
static void subtract_c(void *in, void *inout, MPI_Count *length, MPI_Datatype *type) {
    int size;
    CHECK_EQ(*type, expected_type);
    CHECK(MPI_Type_size(*type, &size) == MPI_SUCCESS && size == sizeof(int));
    for (MPI_Aint i = 0, at = first; i < *length; i++, at += step)
        ((int *)inout)[at] = ((int *)in)[at] - ((int *)inout)[at];
}

static void subtract(void *in, void *inout, int *length, MPI_Datatype *type) {
    subtract_c(in, inout, &(MPI_Count){*length}, type);
}

static void user_operator(MPI_Op op, int offset, int stride, int count) {
    enum { N = 100000 };
    static int left[2 * N], right[2 * N], expected[2 * N];
    MPI_Datatype shifted;
    first = offset, step = stride;
    for (int i = 0; i < 2 * N; i++)
        left[i] = 5 * i, right[i] = expected[i] = i;
    for (int i = 0; i < count; i++)
        expected[N + offset + i * stride] *= 4;
    OK(MPI_Type_create_indexed_block(1, 1, &offset, MPI_INT, &shifted));
    OK(MPI_Type_create_resized(shifted, 0, stride * (int)sizeof(int), &expected_type));
    OK(MPI_Type_commit(&expected_type));
    OK(MPI_Reduce_local(left + N, right + N, count, expected_type, op));
    for (int i = 0; i < 2 * N; i++)
        CHECK_EQ(right[i], expected[i]);
    OK(MPI_Type_free(&shifted));
    OK(MPI_Type_free(&expected_type));
}

static void predefined(void) {
    long double wide[] = {1 + 0x1p-60L}, sum[] = {1};
    OK(MPI_Reduce_local_c(wide, sum, 1, MPI_LONG_DOUBLE, MPI_SUM));
    CHECK(sum[0] == 2 + 0x1p-60L);
    double complex product = 1 + 2 * I;
    OK(MPI_Reduce_local(&(double complex){3 * I}, &product, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD));
    CHECK(product == -6 + 3 * I);
    struct { double value; int index; } a[] = {{1, 4}, {5, 1}}, b[] = {{2, 0}, {5, 3}};
    OK(MPI_Reduce_local(a, b, 2, MPI_DOUBLE_INT, MPI_MINLOC));
    CHECK(b[0].value == 1 && b[0].index == 4 && b[1].value == 5 && b[1].index == 1);

    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_BAND,
                          MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
    const int of_6_and_3[] = {9, 18, 3, 6, 2, 7, 5, 1, 1, 0};
    for (int i = 0; i < 10; i++) {
        int result = 3, commutes = 0;
        OK(MPI_Reduce_local(&(int){6}, &result, 1, MPI_INT, ops[i]));
        CHECK_EQ(result, of_6_and_3[i]);
        CHECK(MPI_Op_commutative(ops[i], &commutes) == MPI_SUCCESS && commutes);
    }
}

// A predefined operator also takes a derived type whose elements are all of one kind.
static void uniform_derived_type(void) {
    int left[] = {1, 2, 3}, right[] = {10, 20, 30};
    MPI_Datatype ends;
    OK(MPI_Type_vector(2, 1, 2, MPI_INT, &ends));
    OK(MPI_Type_commit(&ends));
    OK(MPI_Reduce_local(left, right, 1, ends, MPI_SUM));
    CHECK(right[0] == 11 && right[1] == 20 && right[2] == 33);
    OK(MPI_Type_free(&ends));
}

int main(void) {
    MPI_Init(NULL, NULL);
    predefined();
    uniform_derived_type();
    MPI_Op ops[2];
    OK(MPI_Op_create(subtract, 0, &ops[0]));
    OK(MPI_Op_create_c(subtract_c, 0, &ops[1]));
    for (int i = 0; i < 2; i++) {
        int commutes = 1;
        CHECK(MPI_Op_commutative(ops[i], &commutes) == MPI_SUCCESS && !commutes);
        user_operator(ops[i], 0, 1, 5);
        user_operator(ops[i], 3, 1, 5);
        user_operator(ops[i], -7, 3, 1);
        user_operator(ops[i], 1, 3, 30000);
        user_operator(ops[i], 2, -2, 30000);
        OK(MPI_Op_free(&ops[i]));
        CHECK_EQ(ops[i], MPI_OP_NULL);
    }
    MPI_Finalize();
}
