/* Reading the descriptor that a compiler passes for TYPE(*), DIMENSION(..).
 *
 * The standard's linker names, such as MPI_Send_f08ts, are not BIND(C), so it is the compiler's own. */
#include "shape.h"

#ifdef FLANG
static ptrdiff_t places_of(const descriptor *it, int d) { return it->dimension[d].places; }
static ptrdiff_t step_of(const descriptor *it, int d) { return it->dimension[d].step; }
#else
static ptrdiff_t places_of(const descriptor *it, int d) { return it->dimension[d].upper - it->dimension[d].lower + 1; }
static ptrdiff_t step_of(const descriptor *it, int d) {
    return it->dimension[d].stride * (it->span > 0 ? it->span : (ptrdiff_t)it->element_size);
}
#endif

void *first_element(const descriptor *section) { return section->base; }
size_t element_size(const descriptor *section) { return section->element_size; }

bool has_gaps(const descriptor *section, struct shape *shape) {
    shape->base = section->base;
    shape->run = shape->bytes = section->element_size;
    shape->dimensions = 0;
    for (int d = 0; d < section->rank; d++) {
        ptrdiff_t places = places_of(section, d), step = step_of(section, d);
        int last = shape->dimensions - 1;
        /* It is empty, or of assumed size, or an array that is not allocated. */
        if (places <= 0 || !shape->run || !shape->base) return false;
        shape->bytes *= places;
        if (places == 1) continue;
        if (last < 0 && step == shape->run) {
            shape->run *= places;
        } else if (last >= 0 && step == shape->places[last] * shape->step[last]) {
            shape->places[last] *= places;
        } else {
            shape->places[shape->dimensions] = places;
            shape->step[shape->dimensions++] = step;
        }
    }
    return shape->dimensions > 0;
}

ptrdiff_t displacement_of(const struct shape *shape, ptrdiff_t byte) {
    ptrdiff_t displacement = byte % shape->run, runs = byte / shape->run;
    for (int d = 0; d < shape->dimensions; d++) {
        displacement += runs % shape->places[d] * shape->step[d];
        runs /= shape->places[d];
    }
    return displacement;
}

void refuse(struct sections *all, const char *why) {
    all->code = MPI_ERR_BUFFER;
    if (!PMPI_Add_error_code(MPI_ERR_BUFFER, &all->code)) PMPI_Add_error_string(all->code, why);
}
