/* The procedures that MPICH's modules contain, under the names that gfortran gives them, and the
 * extensions that we have. src/mpich/fortran.rs fills in the two lists. */
#include "../lacks.h"
#include "glue.h"

#define SECOND_NAME(name, first) extern __typeof__(first) name __attribute__((weak, alias(#first)))
#define IN_TYPES(name) __mpi_f08_types_MOD_##name

/* A handle is a struct of one integer, so these also compare one with an integer. */
static int equal(const int *a, const int *b) { return *a == *b; }
static int unequal(const int *a, const int *b) { return *a != *b; }
#define OPERATOR(handle, word, operator, function) \
    SECOND_NAME(__mpi_constants_MOD_##word##operator, function); \
    SECOND_NAME(IN_TYPES(handle##_##operator), function); \
    SECOND_NAME(IN_TYPES(handle##_f08_##operator##_f), function); \
    SECOND_NAME(IN_TYPES(handle##_f_##operator##_f08), function)
#define OPERATORS(handle, word) \
    OPERATOR(handle, word, eq, equal); \
    OPERATOR(handle, word, neq, unequal)

/* What gfortran knows of a type, for a program that keeps one in a CLASS(*). */
struct vtab {
    int hash;
    size_t size;
    void *parent, *initial, *copy, *finalise, *deallocate;
};
#define TYPE(module, name, c_type, hash) \
    c_type __##module##_MOD___def_init_##module##_##name; \
    void __##module##_MOD___copy_##module##_##name(const c_type *from, c_type *to) { *to = *from; } \
    struct vtab __##module##_MOD___vtab_##module##_##name = {hash, sizeof(c_type), NULL, \
        &__##module##_MOD___def_init_##module##_##name, __##module##_MOD___copy_##module##_##name}

#define CONSTANT(name, value) const int __mpi_f08_compile_constants_MOD_##name = value

@TABLES@
CONSTANT(mpi_lb, MPI_LB);
CONSTANT(mpi_ub, MPI_UB);

/* MPI_SIZEOF has a procedure for each type, and in `use mpi` a second one for arrays. */
#define SIZE(name, bytes) \
    void name(const void *x, int *size, int *ierror) { *size = bytes, set_ierror(ierror, MPI_SUCCESS); }
#define F08_SIZE(type, bytes) SIZE(IN_TYPES(mpi_sizeof_##type), bytes)
#define OLDER_SIZE(type, bytes) \
    SIZE(__mpi_sizeofs_MOD_mpi_sizeof_##type, bytes) SIZE(__mpi_sizeofs_MOD_mpi_sizeof_##type##v, bytes)
F08_SIZE(character, 1) F08_SIZE(logical, 4)
F08_SIZE(xint8, 1) F08_SIZE(xint16, 2) F08_SIZE(xint32, 4) F08_SIZE(xint64, 8)
F08_SIZE(xreal32, 4) F08_SIZE(xreal64, 8) F08_SIZE(xreal128, 16)
F08_SIZE(xcomplex32, 8) F08_SIZE(xcomplex64, 16) F08_SIZE(xcomplex128, 32)
OLDER_SIZE(ch1, 1) OLDER_SIZE(l4, 4) OLDER_SIZE(i1, 1) OLDER_SIZE(i2, 2) OLDER_SIZE(i4, 4) OLDER_SIZE(i8, 8)
OLDER_SIZE(r4, 4) OLDER_SIZE(r8, 8) OLDER_SIZE(cx8, 8) OLDER_SIZE(cx16, 16)
/* MPICH 4.0 and Intel MPI. */
OLDER_SIZE(ch, 1) OLDER_SIZE(l, 4) OLDER_SIZE(i, 4) OLDER_SIZE(r, 4) OLDER_SIZE(d, 8) OLDER_SIZE(cx, 8)

static void copy_status(const MPI_Status *from, MPI_Status *to, int *ierror) {
    *to = *from;
    set_ierror(ierror, MPI_SUCCESS);
}
#define CONVERSION(name) \
    SECOND_NAME(IN_TYPES(mpi_status_##name), copy_status); \
    SECOND_NAME(IN_TYPES(pmpi_status_##name), copy_status)
CONVERSION(f2f08);
CONVERSION(f082f);
CONVERSION(c2f08);
CONVERSION(f082c);

#define EXTENSION(name, function) \
    SECOND_NAME(mpix_##name##_, function); \
    SECOND_NAME(pmpix_##name##_, function); \
    SECOND_NAME(mpix_##name##_f08_, function); \
    SECOND_NAME(pmpixr_##name##_f08_, function)

/* In MPICH these give their answer in place of ierror. */
static void answer_no(int *answer) { set_ierror(answer, 0); }
EXTENSION(query_cuda_support, answer_no);
EXTENSION(query_hip_support, answer_no);
EXTENSION(query_ze_support, answer_no);

static void no_gpu(const int *kind, int *is_supported, int *ierror) {
    *is_supported = 0;
    set_ierror(ierror, MPI_SUCCESS);
}
EXTENSION(gpu_query_support, no_gpu);

#define RENAMED(name, standard) \
    static void name(const int *code, int *ierror) { set_ierror(ierror, standard(*code)); } \
    EXTENSION(name, name); \
    SECOND_NAME(mpi_##name##_f08_, name); \
    SECOND_NAME(pmpir_##name##_f08_, name)
RENAMED(delete_error_class, PMPI_Remove_error_class);
RENAMED(delete_error_code, PMPI_Remove_error_code);
RENAMED(delete_error_string, PMPI_Remove_error_string);

/* We do not know which argument is ierror, so no error handler may return. */
#define LACKING(name, in_c) \
    static void name(void) { give_up(LACKS(#in_c)); } \
    EXTENSION(name, name); \
    SECOND_NAME(mpix_##name##_f08ts_, name); \
    SECOND_NAME(pmpixr_##name##_f08ts_, name)

@LACKING@
