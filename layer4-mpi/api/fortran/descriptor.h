/* What a compiler passes for TYPE(*), DIMENSION(..). Only `rank` of the dimensions are there. */
#include <stddef.h>

enum { MOST_DIMENSIONS = 15 };

/* Fortran 2018's CFI_cdesc_t, which is for BIND(C) procedures. A step is in bytes. */
struct c_descriptor {
    char *base;
    size_t element_size;
    int version;
    /* The order of the last three is gfortran's. */
    signed char rank, attribute, type, kind;
    struct {
        ptrdiff_t lower, places, step;
    } dimension[MOST_DIMENSIONS];
};

#ifdef FLANG
/* Flang passes that to every procedure. */
#define descriptor c_descriptor
#else
/* gfortran's own, since version 8. */
struct descriptor {
    char *base;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    /* The unit of the strides. It is more than an element if those are components of larger ones. */
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimension[MOST_DIMENSIONS];
};
#endif
