/* Where the elements of an array section are. */
#include "glue.h"

/* A section is runs of adjacent bytes, in a grid. With no dimensions it is one run, and has no gaps. */
struct shape {
    char *base;
    ptrdiff_t run, bytes;
    int dimensions;
    /* How many places each dimension has, and the bytes from one to the next. The first varies fastest. */
    ptrdiff_t places[MOST_DIMENSIONS], step[MOST_DIMENSIONS];
};

#pragma GCC visibility push(hidden)
/* Fills in `shape`. Only `base` is set unless the result is true. */
bool has_gaps(const descriptor *section, struct shape *shape);
/* How far from the base a byte is, given its place in a copy without gaps. */
ptrdiff_t displacement_of(const struct shape *shape, ptrdiff_t byte);
/* Makes the call fail with MPI_ERR_BUFFER. */
void refuse(struct sections *all, const char *why);
#pragma GCC visibility pop
