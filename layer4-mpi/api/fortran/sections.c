/* Array sections with gaps, such as a(1:n:2). A call must act as if on a copy that has none.
 *
 * A blocking call gets such a copy. So does a nonblocking collective, since a reduction has one
 * datatype for two buffers: its copy is kept until the request completes. The other nonblocking calls
 * get a datatype that describes the section where it is, from section_types.c. */
#include <pthread.h>

#include "shape.h"

struct copy {
    struct shape shape;
    bool is_written, is_active;
    MPI_Request request;
    struct copy *next;
    char *bytes;
};

struct copy *_Atomic waiting_copies;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void move(const struct copy *copy, bool is_inwards) {
    const struct shape *shape = &copy->shape;
    ptrdiff_t run = shape->run, row = run * shape->places[0];
    for (ptrdiff_t start = 0; start < shape->bytes; start += row) {
        char *there = shape->base + displacement_of(shape, start), *here = copy->bytes + start;
        for (char *end = here + row; here < end; here += run, there += shape->step[0])
            memcpy(is_inwards ? here : there, is_inwards ? there : here, run);
    }
}

static void discard(struct copy *copy) {
    free(copy->bytes);
    free(copy);
}

void *without_gaps(struct sections *all, const descriptor *section) {
    struct shape shape;
    if (has_gaps(section, &shape))
        refuse(all, "the array section has gaps, and MPI is to keep this memory as one block; pass a contiguous array");
    return shape.base;
}

// ANCHOR: copy_of
void *copy_of(struct sections *all, const descriptor *section, bool is_written) {
    struct shape shape;
    if (!has_gaps(section, &shape)) return shape.base;
    struct copy *copy = allocate(1, sizeof *copy);
    *copy = (struct copy){shape, is_written, .next = all->copies, .bytes = allocate(shape.bytes, 1)};
    /* Also for an output, of which the call may fill only a part. */
    move(copy, true);
    return (all->copies = copy)->bytes;
}
// ANCHOR_END: copy_of

void end_sections(struct sections *all, const int *request, bool is_persistent, int *ierror) {
    while (all->type_count) PMPI_Type_free(&all->types[--all->type_count]);
    for (struct copy *copy; (copy = all->copies);) {
        all->copies = copy->next;
        if (request && all->code == MPI_SUCCESS) {
            copy->request = F2C(Request, *request);
            copy->is_active = !is_persistent;
            pthread_mutex_lock(&lock);
            copy->next = waiting_copies;
            waiting_copies = copy;
            pthread_mutex_unlock(&lock);
        } else {
            if (copy->is_written) move(copy, false);
            discard(copy);
        }
    }
    set_ierror(ierror, all->code);
}

void copy_in_at_start(int count, const MPI_Request *requests) {
    pthread_mutex_lock(&lock);
    for (struct copy *copy = waiting_copies; copy; copy = copy->next)
        for (int i = 0; i < count; i++)
            if (copy->request == requests[i] && !copy->is_active) {
                move(copy, true);
                copy->is_active = true;
            }
    pthread_mutex_unlock(&lock);
}

MPI_Request *requests_before(int count, const MPI_Request *requests) {
    return count > 0 ? memcpy(allocate(count, sizeof *requests), requests, count * sizeof *requests) : NULL;
}

static bool has_active_copy(MPI_Request request) {
    pthread_mutex_lock(&lock);
    struct copy *copy = waiting_copies;
    while (copy && !(copy->request == request && copy->is_active)) copy = copy->next;
    pthread_mutex_unlock(&lock);
    return copy;
}

static void finish(MPI_Request request, bool is_freed) {
    pthread_mutex_lock(&lock);
    for (struct copy *copy = waiting_copies, *previous = NULL, *next; copy; copy = next) {
        next = copy->next;
        if (copy->request == request) {
            if (copy->is_active && copy->is_written) move(copy, false);
            copy->is_active = false;
            if (is_freed) {
                if (previous) previous->next = next;
                else waiting_copies = next;
                discard(copy);
                continue;
            }
        }
        previous = copy;
    }
    pthread_mutex_unlock(&lock);
}

void copy_out_if_complete(int count, MPI_Request *before, const MPI_Request *after) {
    for (int i = 0; i < count; i++) {
        int is_freed = after[i] != before[i], is_complete = is_freed;
        /* A persistent request keeps its handle. The lock is not held, as the call may run an operator. */
        if (!is_freed && has_active_copy(after[i])) PMPI_Request_get_status(after[i], &is_complete, MPI_STATUS_IGNORE);
        if (is_complete) finish(before[i], is_freed);
    }
    free(before);
}
