// Wrong arguments to datatype and operator calls give the standard's error classes.
// ranks: 1
#include "types.h"
#include <limits.h>
#include <stdint.h>

static void constructors(void) {
    MPI_Datatype t;
    int one[] = {1}, two[] = {2}, minus[] = {-1}, block[] = {MPI_DISTRIBUTE_BLOCK};
    CHECK_CLASS(MPI_Type_contiguous(-1, MPI_INT, &t), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &t), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_contiguous(1, (MPI_Datatype)MPI_COMM_WORLD, &t), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_contiguous(1, MPI_INT, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_contiguous_c(INT64_MAX, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_vector(1, -1, 1, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(1, minus, one, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_indexed(1, one, NULL, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_struct(1, one, &(MPI_Aint){0}, &(MPI_Datatype){0}, &t), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_create_subarray(1, two, two, one, MPI_ORDER_C, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_subarray(1, two, one, one, 0, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_darray(1, 0, 1, two, block, two, two, MPI_ORDER_C, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_darray(2, 2, 1, two, block, two, two, MPI_ORDER_C, MPI_INT, &t), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Type_create_darray(2, 0, 1, two, one, two, two, MPI_ORDER_C, MPI_INT, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_f90_real(99, MPI_UNDEFINED, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_f90_real(MPI_UNDEFINED, MPI_UNDEFINED, &t), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &t), MPI_ERR_ARG);
}

static void nesting_limit(void) {
    MPI_Datatype type, deeper;
    OK(MPI_Type_dup(MPI_INT, &type));
    for (int depth = 1; depth < 512; depth++) {
        OK(MPI_Type_contiguous(1, type, &deeper));
        OK(MPI_Type_free(&type));
        type = deeper;
    }
    CHECK_CLASS(MPI_Type_contiguous(1, type, &deeper), MPI_ERR_TYPE);
    OK(MPI_Type_free(&type));
}

static void handles(void) {
    MPI_Datatype type = MPI_INT, stale;
    int n, data[2] = {0};
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
    OK(MPI_Type_create_f90_integer(3, &type));
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_get_contents(MPI_INT, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE);
    OK(MPI_Type_contiguous_c(2, MPI_INT, &type));
    CHECK_CLASS(MPI_Send(data, 1, type, 0, 0, MPI_COMM_WORLD), MPI_ERR_TYPE); // Not committed.
    CHECK_CLASS(MPI_Type_get_envelope(type, &n, &n, &n, &n), MPI_ERR_TYPE);   // Has large counts.
    CHECK_CLASS(MPI_Type_get_contents_c(type, 0, 0, 0, 1, NULL, NULL, NULL, &stale), MPI_ERR_ARG);
    stale = type;
    OK(MPI_Type_free(&type));
    CHECK_CLASS(MPI_Type_size(stale, &n), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_commit(&type), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Type_size(MPI_INT, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, &n), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Status_set_elements(&(MPI_Status){0}, MPI_INT, -1), MPI_ERR_COUNT);
}

static void packing(void) {
    int data[2] = {1, 2}, packed[2] = {0}, position = 1, size;
    MPI_Aint at = 0;
    CHECK_CLASS(MPI_Pack(data, 2, MPI_INT, packed, 8, &position, MPI_COMM_WORLD), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Unpack(packed, 8, &position, data, 2, MPI_INT, MPI_COMM_WORLD), MPI_ERR_TRUNCATE);
    CHECK(position == 1 && packed[0] == 0 && data[0] == 1);
    CHECK_CLASS(MPI_Pack(data, 1, MPI_INT, packed, 8, &(int){-1}, MPI_COMM_WORLD), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Pack(data, 1, MPI_INT, NULL, 8, &position, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Pack(NULL, 1, MPI_INT, packed, 8, &position, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Pack(data, 1, MPI_INT, packed, 8, &position, MPI_COMM_NULL), MPI_ERR_COMM);
    CHECK(MPI_Pack_size(INT_MAX, MPI_INT, MPI_COMM_WORLD, &size) == 0 && size == MPI_UNDEFINED);
    CHECK_CLASS(MPI_Pack_external("xdr", data, 1, MPI_INT, packed, 8, &at), MPI_ERR_UNSUPPORTED_DATAREP);
}

static void operators(void) {
    double in[2] = {0}, inout[2] = {0};
    MPI_Op op = MPI_SUM;
    MPI_Datatype mixed;
    CHECK_CLASS(MPI_Op_free(&op), MPI_ERR_OP);
    CHECK_CLASS(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_OP_NULL), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_BXOR), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_MAXLOC), MPI_ERR_OP);
    CHECK_CLASS(MPI_Reduce_local(MPI_IN_PLACE, inout, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Reduce_local(inout, inout, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
    OK(MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                              (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &mixed));
    OK(MPI_Type_commit(&mixed));
    CHECK_CLASS(MPI_Reduce_local(in, inout, 1, mixed, MPI_SUM), MPI_ERR_OP);
    OK(MPI_Type_free(&mixed));
}

int main(void) {
    init_returning_errors();
    constructors();
    nesting_limit();
    handles();
    packing();
    operators();
    MPI_Finalize();
}
