// MPI_Type_get_envelope and MPI_Type_get_contents give back each constructor's arguments.
// ranks: 1
#include "types.h"
#include <string.h>

// Writes the contents as "integers|addresses|large counts|number of types", and frees the type.
static void check_contents(MPI_Datatype type, int expected_combiner, const char *expected) {
    MPI_Count n[4], counts[16];
    MPI_Aint addresses[16];
    MPI_Datatype types[16];
    int integers[16], combiner;
    char seen[200], *end = seen;
    OK(MPI_Type_get_envelope_c(type, &n[0], &n[1], &n[2], &n[3], &combiner));
    CHECK_EQ(combiner, expected_combiner);
    OK(MPI_Type_get_contents_c(type, 16, 16, 16, 16, integers, addresses, counts, types));
    for (int kind = 0; kind < 3; kind++) {
        for (int i = 0; i < n[kind]; i++) {
            long long value = kind == 0 ? integers[i] : kind == 1 ? addresses[i] : counts[i];
            end += sprintf(end, i ? " %lld" : "%lld", value);
        }
        *end++ = '|';
    }
    sprintf(end, "%lld", (long long)n[3]);
    check_that(strcmp(seen, expected) == 0, __FILE__, __LINE__, "%s is not %s", seen, expected);
    CHECK_EQ(types[0], MPI_INT);
    OK(MPI_Type_free(&type));
}

static char wanted[200];
#define DECODES(call, combiner, ...) \
    (OK(call), sprintf(wanted, __VA_ARGS__), check_contents(t, MPI_COMBINER_##combiner, wanted))

static void every_constructor(void) {
    MPI_Datatype t, two[] = {MPI_INT, MPI_CHAR};
    int a[] = {5, 6}, b[] = {1, 2}, c[] = {0, 3}, how[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
    MPI_Count big_a[] = {5, 6}, big_b[] = {1, 2}, big_c[] = {0, 3};
    MPI_Aint at[] = {8, 64};
    DECODES(MPI_Type_dup(MPI_INT, &t), DUP, "|||1");
    DECODES(MPI_Type_contiguous(3, MPI_INT, &t), CONTIGUOUS, "3|||1");
    DECODES(MPI_Type_contiguous_c(3, MPI_INT, &t), CONTIGUOUS, "||3|1");
    DECODES(MPI_Type_vector(1, 2, 3, MPI_INT, &t), VECTOR, "1 2 3|||1");
    DECODES(MPI_Type_vector_c(1, 2, 3, MPI_INT, &t), VECTOR, "||1 2 3|1");
    DECODES(MPI_Type_create_hvector(1, 2, 3, MPI_INT, &t), HVECTOR, "1 2|3||1");
    DECODES(MPI_Type_create_hvector_c(1, 2, 3, MPI_INT, &t), HVECTOR, "||1 2 3|1");
    DECODES(MPI_Type_indexed(2, b, a, MPI_INT, &t), INDEXED, "2 1 2 5 6|||1");
    DECODES(MPI_Type_indexed_c(2, big_b, big_a, MPI_INT, &t), INDEXED, "||2 1 2 5 6|1");
    DECODES(MPI_Type_create_hindexed(2, b, at, MPI_INT, &t), HINDEXED, "2 1 2|8 64||1");
    DECODES(MPI_Type_create_indexed_block(2, 1, a, MPI_INT, &t), INDEXED_BLOCK, "2 1 5 6|||1");
    DECODES(MPI_Type_create_hindexed_block(2, 1, at, MPI_INT, &t), HINDEXED_BLOCK, "2 1|8 64||1");
    DECODES(MPI_Type_create_struct(2, b, at, two, &t), STRUCT, "2 1 2|8 64||2");
    DECODES(MPI_Type_create_struct_c(2, big_b, big_a, two, &t), STRUCT, "||2 1 2 5 6|2");
    DECODES(MPI_Type_create_resized(MPI_INT, -4, 12, &t), RESIZED, "|-4 12||1");
    DECODES(MPI_Type_create_resized_c(MPI_INT, -4, 12, &t), RESIZED, "||-4 12|1");
    DECODES(MPI_Type_create_subarray(2, a, b, c, MPI_ORDER_C, MPI_INT, &t), SUBARRAY,
            "2 5 6 1 2 0 3 %d|||1", MPI_ORDER_C);
    DECODES(MPI_Type_create_subarray_c(2, big_a, big_b, big_c, MPI_ORDER_C, MPI_INT, &t), SUBARRAY,
            "2 %d||5 6 1 2 0 3|1", MPI_ORDER_C);
    DECODES(MPI_Type_create_darray(2, 1, 2, a, how, b, b, MPI_ORDER_C, MPI_INT, &t), DARRAY,
            "2 1 2 5 6 %d %d 1 2 1 2 %d|||1", how[0], how[1], MPI_ORDER_C);
    DECODES(MPI_Type_create_darray_c(2, 1, 2, big_a, how, b, b, MPI_ORDER_C, MPI_INT, &t), DARRAY,
            "2 1 2 %d %d 1 2 1 2 %d||5 6|1", how[0], how[1], MPI_ORDER_C);
}

// The caller owns each derived handle that it gets back, even if the original is long gone.
static void derived_parts(void) {
    MPI_Datatype inner, outer, first, second;
    int count, integers, addresses, types, combiner;
    OK(MPI_Type_vector(4, 5, 6, MPI_INT, &inner));
    OK(MPI_Type_contiguous(2, inner, &outer));
    OK(MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &first));
    OK(MPI_Type_free(&inner));
    OK(MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &second));
    OK(MPI_Type_get_envelope(outer, &integers, &addresses, &types, &combiner));
    CHECK(integers == 1 && addresses == 0 && types == 1 && combiner == MPI_COMBINER_CONTIGUOUS);
    OK(MPI_Type_free(&outer));
    check_contents(first, MPI_COMBINER_VECTOR, "4 5 6|||1");
    check_contents(second, MPI_COMBINER_VECTOR, "4 5 6|||1");
    OK(MPI_Type_get_envelope(MPI_2INT, &integers, &addresses, &types, &combiner));
    CHECK(integers == 0 && addresses == 0 && types == 0 && combiner == MPI_COMBINER_NAMED);
}

int main(void) {
    MPI_Init(NULL, NULL);
    every_constructor();
    derived_parts();
    MPI_Finalize();
}
