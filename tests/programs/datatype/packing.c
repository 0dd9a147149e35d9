// Packing and unpacking, natively and in external32.
// ranks: 1
#include "types.h"
#include <string.h>

static void native(void) {
    int matrix[2][3] = {{1, 2, 3}, {4, 5, 6}}, column[2], position = 0, size;
    double number = 2.5;
    char packed[16];
    MPI_Count big_position = 8, big_size;
    MPI_Datatype type;
    OK(MPI_Type_vector(2, 1, 3, MPI_INT, &type));
    OK(MPI_Type_commit(&type));
    CHECK(MPI_Pack_size(3, type, MPI_COMM_WORLD, &size) == MPI_SUCCESS && size == 24);
    OK(MPI_Pack_size_c((MPI_Count)1 << 40, type, MPI_COMM_WORLD, &big_size));
    CHECK_EQ(big_size, (MPI_Count)8 << 40);
    OK(MPI_Pack(&matrix[0][1], 1, type, packed, sizeof packed, &position, MPI_COMM_WORLD));
    CHECK_EQ(position, 8);
    OK(MPI_Pack_c(&number, 1, MPI_DOUBLE, packed, sizeof packed, &big_position, MPI_COMM_WORLD));
    CHECK_EQ(big_position, 16);

    number = 0, big_position = 0;
    OK(MPI_Unpack_c(packed, sizeof packed, &big_position, column, 2, MPI_INT, MPI_COMM_WORLD));
    OK(MPI_Unpack(packed, sizeof packed, &position, &number, 1, MPI_DOUBLE, MPI_COMM_WORLD));
    CHECK(column[0] == 2 && column[1] == 5 && number == 2.5 && position == 16 && big_position == 8);
    OK(MPI_Pack(NULL, 0, MPI_INT, NULL, 0, &(int){0}, MPI_COMM_WORLD));
    OK(MPI_Type_free(&type));
}

static void external(void) {
    struct { short value; int index; } pair = {0x0102, 0x03040506};
    long negative = -2;
    unsigned char packed[10];
    MPI_Aint position = 0, size;
    MPI_Count big_position = 6, big_size;
    CHECK(MPI_Pack_external_size("external32", 3, MPI_LONG, &size) == MPI_SUCCESS && size == 12);
    OK(MPI_Pack_external_size_c("external32", 2, MPI_SHORT_INT, &big_size));
    CHECK_EQ(big_size, 12);
    OK(MPI_Pack_external("external32", &pair, 1, MPI_SHORT_INT, packed, 10, &position));
    OK(MPI_Pack_external_c("external32", &negative, 1, MPI_LONG, packed, 10, &big_position));
    CHECK(position == 6 && big_position == 10);
    CHECK(memcmp(packed, "\1\2\3\4\5\6\xff\xff\xff\xfe", 10) == 0);

    pair.value = pair.index = negative = big_position = 0;
    OK(MPI_Unpack_external_c("external32", packed, 10, &big_position, &pair, 1, MPI_SHORT_INT));
    OK(MPI_Unpack_external("external32", packed, 10, &position, &negative, 1, MPI_LONG));
    CHECK(pair.value == 0x0102 && pair.index == 0x03040506 && negative == -2);
}

// Enough elements that the library converts them in several pieces.
static void many_long_doubles(void) {
    enum { N = 10000 };
    static long double before[N], after[N];
    static unsigned char packed[16 * N];
    MPI_Aint position = 0;
    for (int i = 0; i < N; i++)
        before[i] = 1 + i / 3.0L;
    OK(MPI_Pack_external("external32", before, N, MPI_LONG_DOUBLE, packed, sizeof packed, &position));
    CHECK(packed[0] == 0x3f && packed[1] == 0xff && packed[2] == 0);
    position = 0;
    OK(MPI_Unpack_external("external32", packed, sizeof packed, &position, after, N, MPI_LONG_DOUBLE));
    for (int i = 0; i < N; i++)
        CHECK(after[i] == before[i]);
}

int main(void) {
    MPI_Init(NULL, NULL);
    native();
    external();
    many_long_doubles();
    MPI_Finalize();
}
