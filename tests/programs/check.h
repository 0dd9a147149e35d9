// Assertions for the C test programs. A failed one says where and why, and ends the job.
#ifndef CHECK_H
#define CHECK_H

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// The condition holds.
#define CHECK(condition) check_that(!!(condition), __FILE__, __LINE__, "%s is false", #condition)

// Two integers, handles or pointers are equal. Compare floating-point numbers with CHECK.
#define CHECK_EQ(left, right)                                                                      \
    ((void)sizeof(char[CHECK_IS_FLOAT(left) || CHECK_IS_FLOAT(right) ? -1 : 1]),                   \
     check_equal((long long)(left), (long long)(right), __FILE__, __LINE__, #left, #right))

// The call returns a code of this error class. Set MPI_ERRORS_RETURN first.
#define CHECK_CLASS(call, expected)                                                                \
    check_equal(check_class_of(call), (expected), __FILE__, __LINE__, "the class of " #call,       \
                #expected)

// Casting 0.5 and 0.25 to integers would make them equal, so CHECK_EQ refuses to compile that.
#define CHECK_IS_FLOAT(value) _Generic((value), float: 1, double: 1, long double: 1, default: 0)

__attribute__((format(printf, 4, 5))) static inline void
check_that(int holds, const char *file, int line, const char *format, ...) {
    if (holds)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *rank = getenv("PMI_RANK");
    fprintf(stderr, "%s:%d: check failed on rank %s: ", file, line, rank ? rank : "0");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

static inline void check_equal(long long left, long long right, const char *file, int line,
                               const char *left_text, const char *right_text) {
    check_that(left == right, file, line, "%s is %lld, but %s is %lld", left_text, left, right_text,
               right);
}

static inline int check_class_of(int code) {
    int error_class = -1;
    MPI_Error_class(code, &error_class);
    return error_class;
}

#endif
