// Assertions about datatypes.
#ifndef TYPES_H
#define TYPES_H

#include "../check.h"

#define OK(call) CHECK_EQ(call, MPI_SUCCESS)

// One element of the type, made of ints, selects exactly these indices. Commits and frees it.
#define CHECK_SELECTS(type, ...)                                                                   \
    check_selects(&(type), (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}), __FILE__, __LINE__)

#define CHECK_BOUNDS(type, lb, extent) check_bounds(type, lb, extent, __FILE__, __LINE__)

static inline void check_selects(MPI_Datatype *type, const int *expected, int bytes,
                                 const char *file, int line) {
    int indices[200], packed[100], position = 0;
    for (int i = 0; i < 200; i++)
        indices[i] = i - 100;
    OK(MPI_Type_commit(type));
    OK(MPI_Pack(indices + 100, 1, *type, packed, sizeof packed, &position, MPI_COMM_SELF));
    check_equal(position, bytes, file, line, "the packed size", "the expected size");
    for (int i = 0; i < bytes / (int)sizeof(int); i++)
        check_equal(packed[i], expected[i], file, line, "a selected index", "the expected one");
    OK(MPI_Type_free(type));
    CHECK_EQ(*type, MPI_DATATYPE_NULL);
}

static inline void check_bounds(MPI_Datatype type, MPI_Aint expected_lb, MPI_Aint expected_extent,
                                const char *file, int line) {
    MPI_Aint lb, extent;
    OK(MPI_Type_get_extent(type, &lb, &extent));
    check_equal(lb, expected_lb, file, line, "the lower bound", "the expected one");
    check_equal(extent, expected_extent, file, line, "the extent", "the expected one");
}

// Starts MPI so that errors come back as codes.
static inline void init_returning_errors(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

#endif
