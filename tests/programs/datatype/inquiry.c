// Sizes, extents and names agree with the C compiler, also beyond 2 GiB.
// ranks: 1
#include "types.h"
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NAMED(handle, c_type) {handle, #handle, sizeof(c_type), sizeof(c_type)}
#define PAIR(handle, value)                                                                        \
    {handle, #handle, sizeof(value) + sizeof(int), sizeof(struct { value v; int i; })}

static void predefined(void) {
    const struct {
        MPI_Datatype handle;
        const char *name;
        int size, extent;
    } types[] = {
        NAMED(MPI_CHAR, char), NAMED(MPI_WCHAR, wchar_t), NAMED(MPI_SHORT, short),
        NAMED(MPI_INT, int), NAMED(MPI_LONG, long), NAMED(MPI_UNSIGNED_LONG_LONG, long long),
        NAMED(MPI_LONG_LONG_INT, long long), NAMED(MPI_C_COMPLEX, float _Complex),
        NAMED(MPI_FLOAT, float), NAMED(MPI_DOUBLE, double), NAMED(MPI_LONG_DOUBLE, long double),
        NAMED(MPI_C_BOOL, _Bool), NAMED(MPI_C_DOUBLE_COMPLEX, double _Complex),
        NAMED(MPI_C_LONG_DOUBLE_COMPLEX, long double _Complex), NAMED(MPI_UINT16_T, uint16_t),
        NAMED(MPI_AINT, MPI_Aint), NAMED(MPI_COUNT, MPI_Count), NAMED(MPI_OFFSET, MPI_Offset),
        NAMED(MPI_INTEGER, int), NAMED(MPI_DOUBLE_PRECISION, double), NAMED(MPI_REAL2, short),
        NAMED(MPI_COMPLEX32, char[32]), NAMED(MPI_2REAL, float[2]), PAIR(MPI_2INT, int),
        PAIR(MPI_SHORT_INT, short), PAIR(MPI_LONG_INT, long), PAIR(MPI_FLOAT_INT, float),
        PAIR(MPI_DOUBLE_INT, double), PAIR(MPI_LONG_DOUBLE_INT, long double),
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char name[MPI_MAX_OBJECT_NAME];
        int size, length;
        OK(MPI_Type_size(types[i].handle, &size));
        CHECK_EQ(size, types[i].size);
        CHECK_BOUNDS(types[i].handle, 0, types[i].extent);
        OK(MPI_Type_get_name(types[i].handle, name, &length));
        CHECK(strcmp(name, types[i].name) == 0 && length == (int)strlen(name));
    }
}

static void padded_struct(void) {
    struct record { double weight; char tag; } records[1] = {{0, 0}};
    MPI_Aint base, at[2], lb, extent;
    MPI_Datatype type;
    OK(MPI_Get_address(records, &base));
    OK(MPI_Get_address(&records[0].tag, &at[1]));
    CHECK_EQ(MPI_Aint_add(base, offsetof(struct record, tag)), at[1]);
    at[0] = 0, at[1] = MPI_Aint_diff(at[1], base);
    OK(MPI_Type_create_struct(2, (int[]){1, 1}, at, (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &type));
    CHECK_BOUNDS(type, 0, sizeof(struct record));
    OK(MPI_Type_get_true_extent(type, &lb, &extent));
    CHECK(lb == 0 && extent == 9);
    OK(MPI_Type_free(&type));
}

static void huge_type(void) {
    const MPI_Count n = (MPI_Count)1 << 40;
    MPI_Datatype spaced, type;
    MPI_Count a, b;
    int size;
    OK(MPI_Type_create_resized(MPI_CHAR, -1, 2, &spaced));
    OK(MPI_Type_contiguous_c(n, spaced, &type));
    OK(MPI_Type_size(type, &size));
    CHECK_EQ(size, MPI_UNDEFINED);
    CHECK(MPI_Type_size_c(type, &a) == MPI_SUCCESS && a == n);
    CHECK(MPI_Type_size_x(type, &b) == MPI_SUCCESS && b == n);
    CHECK(MPI_Type_get_extent_c(type, &a, &b) == MPI_SUCCESS && a == -1 && b == 2 * n);
    CHECK(MPI_Type_get_true_extent_c(type, &a, &b) == MPI_SUCCESS && a == 0 && b == 2 * n - 1);
    CHECK(MPI_Type_get_extent_x(type, &a, &b) == MPI_SUCCESS && a == -1 && b == 2 * n);
    CHECK(MPI_Type_get_true_extent_x(type, &a, &b) == MPI_SUCCESS && a == 0 && b == 2 * n - 1);
    OK(MPI_Type_free(&type));
    OK(MPI_Type_free(&spaced));
}

static void names(void) {
    char name[MPI_MAX_OBJECT_NAME], too_long[300] = {0};
    int length;
    MPI_Datatype type;
    OK(MPI_Type_dup(MPI_INT, &type));
    OK(MPI_Type_get_name(type, name, &length));
    CHECK(length == 0 && name[0] == 0);
    OK(MPI_Type_set_name(type, " column  "));
    OK(MPI_Type_get_name(type, name, &length));
    CHECK(strcmp(name, " column") == 0);
    OK(MPI_Type_set_name(MPI_INT, memset(too_long, 'x', sizeof too_long - 1)));
    OK(MPI_Type_get_name(MPI_INT, name, &length));
    CHECK(length == MPI_MAX_OBJECT_NAME - 1 && name[length] == 0);
    OK(MPI_Type_get_name(MPI_DATATYPE_NULL, name, &length));
    CHECK(strcmp(name, "MPI_DATATYPE_NULL") == 0);
    OK(MPI_Type_free(&type));
}

static void matching(void) {
    MPI_Datatype type, again;
    int size, integers, addresses, types, combiner, precision_and_range[2];
    CHECK(MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type) == MPI_SUCCESS && type == MPI_REAL8);
    CHECK(MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &type) == MPI_SUCCESS && type == MPI_INTEGER2);
    OK(MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type));
    CHECK_EQ(type, MPI_DOUBLE_INT);
    OK(MPI_Type_get_value_index(MPI_C_BOOL, MPI_FLOAT, &type));
    CHECK_EQ(type, MPI_DATATYPE_NULL);

    OK(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type));
    OK(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again));
    CHECK_EQ(type, again);
    CHECK(MPI_Type_size(type, &size) == MPI_SUCCESS && size == 8);
    OK(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
    CHECK(combiner == MPI_COMBINER_F90_REAL && integers == 2 && addresses == 0 && types == 0);
    OK(MPI_Type_get_contents(type, 2, 0, 0, precision_and_range, NULL, NULL));
    CHECK(precision_and_range[0] == 7 && precision_and_range[1] == MPI_UNDEFINED);
    double one = 1, sum = 2;
    OK(MPI_Reduce_local(&one, &sum, 1, type, MPI_SUM));
    CHECK(sum == 3);
    OK(MPI_Type_create_f90_complex(6, 37, &type));
    CHECK(MPI_Type_size(type, &size) == MPI_SUCCESS && size == 8);
    OK(MPI_Type_create_f90_integer(10, &type));
    CHECK(MPI_Type_size(type, &size) == MPI_SUCCESS && size == 8);
}

int main(void) {
    MPI_Init(NULL, NULL);
    predefined();
    padded_struct();
    huge_type();
    names();
    matching();
    MPI_Finalize();
}
