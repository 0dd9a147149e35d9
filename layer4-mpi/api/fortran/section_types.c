/* A datatype that stands for `count` elements of another, laid over an array section with gaps. */
#include "shape.h"

/* Each element of `datatype` lies within one run, so the result is vectors of vectors of it. */
static MPI_Datatype by_runs(const struct shape *shape, MPI_Count count, MPI_Datatype datatype, MPI_Count extent) {
    /* Level 0 is an element, level 1 a run, level 2 the first dimension, and so on. */
    enum { LEVELS = MOST_DIMENSIONS + 1 };
    int top = shape->dimensions;
    MPI_Datatype level[LEVELS] = {datatype}, pieces[LEVELS], result;
    MPI_Count elements[LEVELS] = {1}, step[LEVELS] = {extent}, ones[LEVELS], places[LEVELS], place = 0;
    for (int l = 1; l <= top; l++) {
        MPI_Count parts = l == 1 ? shape->run / extent : shape->places[l - 2];
        PMPI_Type_create_hvector_c(parts, 1, step[l - 1], level[l - 1], &level[l]);
        elements[l] = parts * elements[l - 1];
        step[l] = shape->step[l - 1];
    }
    /* The count may end anywhere: so many whole planes, then whole rows, then what is left. */
    int used = 0;
    for (int l = top; l >= 0; l--) {
        MPI_Count whole = count / elements[l];
        if (!whole) continue;
        PMPI_Type_create_hvector_c(whole, 1, step[l], level[l], &pieces[used]);
        ones[used] = 1, places[used++] = place;
        place += whole * step[l], count %= elements[l];
    }
    PMPI_Type_create_struct_c(used, ones, places, pieces, &result);
    while (used) PMPI_Type_free(&pieces[--used]);
    while (top) PMPI_Type_free(&level[top--]);
    return result;
}

/* The one predefined type that `datatype` is made of, or else MPI_BYTE. It frees `datatype` if asked. */
static MPI_Datatype basic_type(MPI_Datatype datatype, bool frees_it) {
    MPI_Count integers, addresses, counts, types;
    int combiner;
    PMPI_Type_get_envelope_c(datatype, &integers, &addresses, &counts, &types, &combiner);
    if (!types) return datatype;
    MPI_Count *numbers = allocate(integers + addresses + counts, sizeof *numbers);
    MPI_Datatype *parts = allocate(types, sizeof *parts);
    PMPI_Type_get_contents_c(datatype, integers, addresses, counts, types, (int *)numbers,
                             (MPI_Aint *)(numbers + integers), numbers + integers + addresses, parts);
    MPI_Datatype basic = basic_type(parts[0], true);
    for (MPI_Count i = 1; i < types; i++)
        if (basic_type(parts[i], true) != basic) basic = MPI_BYTE;
    free(numbers), free(parts);
    if (frees_it) PMPI_Type_free(&datatype);
    return basic;
}

/* Any other datatype is taken apart into its basic elements. To learn where each one is, we pack a
 * buffer in which every byte holds its own place: the lowest eight bits of it first, and so on. */
static MPI_Datatype by_elements(const struct shape *shape, MPI_Count count, MPI_Datatype datatype, MPI_Count size) {
    MPI_Datatype basic = basic_type(datatype, false), result;
    MPI_Count width, lower, extent;
    PMPI_Type_size_c(basic, &width);
    PMPI_Type_get_extent_c(basic, &lower, &extent);
    if (extent != width || shape->run % width) basic = MPI_BYTE, width = 1;
    MPI_Count bytes = count * size, elements = bytes / width, *places = allocate(elements, sizeof *places);
    unsigned char *marked = allocate(shape->bytes, 1), *packed = allocate(bytes, 1);
    for (int shift = 0; shape->bytes >> shift; shift += 8) {
        MPI_Count position = 0;
        for (ptrdiff_t i = 0; i < shape->bytes; i++) marked[i] = i >> shift;
        PMPI_Pack_c(marked, count, datatype, packed, bytes, &position, MPI_COMM_SELF);
        for (MPI_Count i = 0; i < elements; i++) places[i] |= (MPI_Count)packed[i * width] << shift;
    }
    for (MPI_Count i = 0; i < elements; i++) places[i] = displacement_of(shape, places[i]);
    PMPI_Type_create_hindexed_block_c(elements, 1, places, basic, &result);
    free(places), free(marked), free(packed);
    return result;
}

/* Is there data to place, and does it lie within the section? If it does not, the call is refused. */
static bool fits(struct sections *all, const struct shape *shape, int partitions, MPI_Count count, MPI_Datatype datatype) {
    MPI_Count size, lower, extent, first, span, last, end;
    if (all->code || count <= 0 || partitions <= 0 || datatype == MPI_DATATYPE_NULL) return false;
    if ((all->code = PMPI_Type_size_c(datatype, &size)) || !size) return false;
    PMPI_Type_get_extent_c(datatype, &lower, &extent);
    PMPI_Type_get_true_extent_c(datatype, &first, &span);
    if (__builtin_mul_overflow(count, partitions, &last) || __builtin_mul_overflow(last - 1, extent, &last) ||
        __builtin_add_overflow(last, first + span, &end) || first < 0 || first + last < 0 || end > shape->bytes ||
        first + span > shape->bytes)
        refuse(all, "the count and datatype reach outside the array section; they count only the section's own elements");
    return !all->code;
}

void check_reach(struct sections *all, const descriptor *section, MPI_Count count, int datatype) {
    struct shape shape;
    if (has_gaps(section, &shape)) fits(all, &shape, 1, count, F2C(Type, datatype));
}

struct view view_of(struct sections *all, const descriptor *section, int partitions, MPI_Count count, int number) {
    struct view view = {first_element(section), count, count, number};
    struct shape shape;
    if (!has_gaps(section, &shape)) return view;
    MPI_Datatype datatype = F2C(Type, number);
    if (!fits(all, &shape, partitions, count, datatype)) return view;
    MPI_Count size, lower, extent, first, span;
    PMPI_Type_size_c(datatype, &size);
    PMPI_Type_get_extent_c(datatype, &lower, &extent);
    PMPI_Type_get_true_extent_c(datatype, &first, &span);
    int top = shape.dimensions - 1;
    MPI_Count slice = shape.bytes / shape.places[top];
    if (partitions > 1 && count * extent % slice) {
        refuse(all, "the partitions of this array section differ in shape; divide it along its last dimension");
        return view;
    }

    bool fits_runs = extent > 0 && first + span <= extent && shape.run % extent == 0;
    MPI_Datatype made = fits_runs ? by_runs(&shape, count, datatype, extent) : by_elements(&shape, count, datatype, size);
    if (partitions > 1) {
        MPI_Datatype one = made;
        PMPI_Type_create_resized_c(one, 0, count * extent / slice * shape.step[top], &made);
        PMPI_Type_free(&one);
    }
    PMPI_Type_commit(&made);
    all->types[all->type_count++] = made;
    return (struct view){shape.base, 1, 1, C2F(Type, made)};
}
