// external32 and representations of the program's own: their bytes, sizes and views.
// ranks: 2
#include <stddef.h>

#include "files.h"

static MPI_Aint extent_in(MPI_File file, MPI_Datatype datatype) {
    MPI_Aint extent;
    MPI_Count wide;
    OK(MPI_File_get_type_extent(file, datatype, &extent));
    OK(MPI_File_get_type_extent_c(file, datatype, &wide));
    CHECK_EQ(extent, wide);
    return extent;
}

// A long has 4 bytes in external32. Strides in elements shrink with it; those in bytes do not.
static void extents(MPI_File file) {
    MPI_Datatype made[13], fields[] = {MPI_LONG, MPI_CHAR};
    int ones[] = {1, 1}, places[] = {0, 5}, sizes[] = {4, 6}, grid[] = {2, 1};
    int deals[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    int blocks[] = {1, MPI_DISTRIBUTE_DFLT_DARG};
    MPI_Aint bytes[] = {0, 40}, expected[] = {12, 16, 44, 24, 44, 24, 44, 41, 9, 96, 96, 96, 12};
    MPI_Count wide_sizes[] = {4, 6}, wide_ones[] = {1, 1};
    MPI_Type_contiguous(3, MPI_LONG, &made[0]);
    MPI_Type_vector_c(2, 1, 3, MPI_LONG, &made[1]);
    MPI_Type_create_hvector(2, 1, 40, MPI_LONG, &made[2]);
    MPI_Type_indexed(2, ones, places, MPI_LONG, &made[3]);
    MPI_Type_create_hindexed(2, ones, bytes, MPI_LONG, &made[4]);
    MPI_Type_create_indexed_block(2, 1, places, MPI_LONG, &made[5]);
    MPI_Type_create_hindexed_block(2, 1, bytes, MPI_LONG, &made[6]);
    MPI_Type_create_struct(2, ones, bytes, fields, &made[7]);
    MPI_Type_create_resized(MPI_LONG, 0, 9, &made[8]);
    MPI_Type_create_subarray(2, sizes, ones, places, MPI_ORDER_C, MPI_LONG, &made[9]);
    MPI_Type_create_subarray_c(2, wide_sizes, wide_ones, wide_ones, MPI_ORDER_FORTRAN, MPI_LONG,
                               &made[10]);
    MPI_Type_create_darray_c(2, rank, 2, wide_sizes, deals, blocks, grid, MPI_ORDER_C, MPI_LONG,
                             &made[11]);
    MPI_Type_dup(made[0], &made[12]);
    view_as(file, 0, MPI_BYTE, MPI_BYTE, "internal");
    CHECK_EQ(extent_in(file, made[0]), 3 * sizeof(long));
    view_as(file, 0, MPI_BYTE, MPI_BYTE, "external32");
    for (int i = 0; i < 13; i++) CHECK_EQ(extent_in(file, made[i]), expected[i]);

    // The distributed array gives the ranks the rows in turn.
    long rows[12];
    unsigned char whole[24][4];
    for (int i = 0; i < 12; i++) rows[i] = i / 6 * 12 + rank * 6 + i % 6;
    view_as(file, 0, MPI_LONG, made[11], "external32");
    OK(MPI_File_write_all(file, rows, 12, MPI_LONG, MPI_STATUS_IGNORE));
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < 24; i++) CHECK(memcmp(whole[i], (char[]){0, 0, 0, i}, 4) == 0);
}

static void records(MPI_File file) {
    struct record {
        short tag;
        double value;
    } mine = {0x0102 + rank, 1.5}, back[3] = {{0}};
    MPI_Aint places[] = {offsetof(struct record, tag), offsetof(struct record, value)};
    MPI_Datatype record;
    MPI_Status status;
    char whole[20];
    int items;
    MPI_Type_create_struct(2, (int[]){1, 1}, places, (MPI_Datatype[]){MPI_SHORT, MPI_DOUBLE},
                           &record);
    MPI_Type_commit(&record);
    OK(MPI_File_set_size(file, 0));
    view_as(file, 0, MPI_BYTE, MPI_BYTE, "external32");
    OK(MPI_File_write_ordered(file, &mine, 1, record, MPI_STATUS_IGNORE));
    read_plainly(whole, sizeof whole);
    CHECK(memcmp(whole, "\1\2\x3f\xf8\0\0\0\0\0\0\1\3\x3f\xf8\0\0\0\0\0\0", 20) == 0);
    // The file now ends inside the second value.
    OK(MPI_File_set_size(file, 17));
    OK(MPI_File_read(file, back, 3, record, &status));
    MPI_Get_elements(&status, record, &items);
    CHECK(items == 3 && back[0].value == 1.5 && back[1].tag == 0x0103 && back[1].value == 0);
}

// An int is spelled as a line of text, so long that a few thousand need several pieces.
enum { LINE = 500, LINES = 5000 };
static int calls;

static int line_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
    *extent = *(int *)state;
    return datatype == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int spell(void *ints, MPI_Datatype datatype, int count, void *text, MPI_Offset first,
                 void *state) {
    int bytes;
    MPI_Type_size(datatype, &bytes);
    CHECK(bytes == LINES * sizeof(int) && *(int *)state == LINE);
    calls++;
    for (int i = 0; i < count; i++)
        sprintf((char *)text + i * LINE, "%d", ((int *)ints)[first + i]);
    return ((int *)ints)[0] < 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int parse(void *ints, MPI_Datatype datatype, MPI_Count count, void *text, MPI_Offset first,
                 void *state) {
    CHECK(datatype == MPI_INT && *(int *)state == LINE);
    for (int i = 0; i < count; i++) ((int *)ints)[first + i] = atoi((char *)text + i * LINE);
    return MPI_SUCCESS;
}

static void registered(MPI_File file) {
    static int line = LINE, same = sizeof(int), data[LINES], back[LINES];
    static char whole[2 * LINES][LINE];
    MPI_Datatype all;
    MPI_Request request;
    OK(MPI_Register_datarep("spelled", MPI_CONVERSION_FN_NULL, spell, line_extent, &line));
    OK(MPI_Register_datarep_c("parsed", parse, MPI_CONVERSION_FN_NULL_C, line_extent, &line));
    OK(MPI_Register_datarep("same", NULL, NULL, line_extent, &same));
    CHECK_CLASS(MPI_Register_datarep("same", NULL, NULL, line_extent, NULL), MPI_ERR_DUP_DATAREP);
    CHECK_CLASS(MPI_Register_datarep("native", NULL, NULL, line_extent, NULL), MPI_ERR_DUP_DATAREP);

    view_as(file, 0, MPI_INT, MPI_INT, "spelled");
    CHECK_EQ(extent_in(file, MPI_INT), LINE);
    for (int i = 0; i < LINES; i++) data[i] = rank * LINES + i;
    MPI_Type_contiguous(LINES, MPI_INT, &all);
    MPI_Type_commit(&all);
    CHECK_CLASS(MPI_File_write_all(file, (int[LINES]){-rank}, 1, all, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION);
    calls = 0;
    OK(MPI_File_iwrite_at_all(file, rank * LINES, data, 1, all, &request));
    MPI_Type_free(&all);
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(calls > 1);
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < 2 * LINES; i++) CHECK(atoi(whole[i]) == i && whole[i][LINE - 1] == 0);
    CHECK_CLASS(MPI_File_read_at(file, 0, back, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION);
    CHECK_CLASS(MPI_File_write(file, data, 1, MPI_FLOAT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION);

    view_as(file, 0, MPI_INT, MPI_INT, "parsed");
    OK(MPI_File_read_ordered(file, back, LINES, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(memcmp(back, data, sizeof data) == 0);

    // The same through aggregators, with the ranks' lines in turn.
    MPI_Datatype alternate;
    MPI_Type_vector(LINES, 1, 2, MPI_INT, &alternate);
    MPI_Type_contiguous(LINES, MPI_INT, &all);
    MPI_Type_commit(&all);
    view_as(file, rank * LINE, MPI_INT, alternate, "spelled");
    CHECK_CLASS(MPI_File_write_all(file, (int[LINES]){-rank}, 1, all, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION);
    OK(MPI_File_write_at_all(file, 0, data, 1, all, MPI_STATUS_IGNORE));
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < 2 * LINES; i++) CHECK_EQ(atoi(whole[i]), i % 2 * LINES + i / 2);
    MPI_Type_vector(LINES, 1, 2, MPI_INT, &alternate);
    view_as(file, rank * LINE, MPI_INT, alternate, "parsed");
    memset(back, 0, sizeof back);
    OK(MPI_File_read_all(file, back, LINES, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(memcmp(back, data, sizeof data) == 0);

    view_as(file, 0, MPI_INT, MPI_INT, "same");
    OK(MPI_File_write_at_all(file, rank, &line, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read(file, back, 2, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(back[0] == LINE && back[1] == LINE);
}

int main(void) {
    start();
    MPI_File file = open_as(FRESH);
    extents(file);
    records(file);
    registered(file);
    OK(MPI_File_close(&file));
    MPI_Finalize();
}
