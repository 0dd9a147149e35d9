/* From the descriptor that gfortran gives a BIND(C) procedure, to the one that it gives any other. */
#include "descriptor.h"

/* Both number the four types before CHARACTER alike. */
enum { C_CHARACTER = 5, OWN_DERIVED = 5, OWN_CHARACTER = 6 };

static struct descriptor *as_gfortrans(const struct c_descriptor *from, struct descriptor *to) {
    to->base = from->base, to->element_size = from->element_size, to->rank = from->rank;
    to->offset = to->version = to->attribute = 0;
    to->type = from->type > 0 && from->type < C_CHARACTER ? from->type : OWN_DERIVED;
    if (from->type == C_CHARACTER) to->type = OWN_CHARACTER;
    to->span = from->element_size ? from->element_size : 1;
    for (int d = 0; d < from->rank; d++)
        if (from->dimension[d].step % to->span) to->span = 1;
    for (int d = 0; d < from->rank; d++) {
        to->dimension[d].stride = from->dimension[d].step / to->span;
        to->dimension[d].lower = 1, to->dimension[d].upper = from->dimension[d].places;
        to->offset -= to->dimension[d].stride;
    }
    return to;
}
