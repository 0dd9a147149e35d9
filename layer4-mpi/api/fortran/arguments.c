/* Arrays of handles, strings and attributes. */
#include <stdio.h>

#include "glue.h"

void give_up(const char *why) {
    fprintf(stderr, "MPI's Fortran bindings: %s\n", why);
    PMPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

void *allocate(MPI_Count count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory) give_up("there is no memory left for a copy of an argument");
    return memory;
}

/* With no `from`, the handles are zero. No real one is, so those that stay so are not copied out. */
#define HANDLE_ARRAYS(stem, handle)                                                  \
    handle *stem##_array_in(MPI_Count count, const int *from, handle *few) {         \
        handle *to = count <= FEW ? few : allocate(count, sizeof *to);               \
        for (MPI_Count i = 0; i < count; i++) to[i] = from ? F2C(stem, from[i]) : 0; \
        return to;                                                                   \
    }                                                                                \
    void stem##_array_out(MPI_Count count, const handle *from, int *to) {            \
        for (MPI_Count i = 0; i < count; i++)                                        \
            if (from[i]) to[i] = C2F(stem, from[i]);                                 \
    }
HANDLE_ARRAYS(Type, MPI_Datatype)
HANDLE_ARRAYS(Request, MPI_Request)
HANDLE_ARRAYS(Info, MPI_Info)

int peers(MPI_Comm comm) {
    int is_inter = 0, size = 0;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter)) return 0;
    (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
    return size;
}

static int neighbors(MPI_Comm comm, bool incoming) {
    int topology = MPI_UNDEFINED, in = 0, out = 0, other = 0;
    if (comm != MPI_COMM_NULL) PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &other);
        return 2 * other;
    }
    if (topology == MPI_GRAPH) {
        PMPI_Comm_rank(comm, &other);
        PMPI_Graph_neighbors_count(comm, other, &in);
        return in;
    }
    if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(comm, &in, &out, &other);
    return incoming ? in : out;
}

int in_neighbors(MPI_Comm comm) { return neighbors(comm, true); }
int out_neighbors(MPI_Comm comm) { return neighbors(comm, false); }

bool is_root(MPI_Comm comm, int root) {
    int rank;
    return comm != MPI_COMM_NULL && !PMPI_Comm_rank(comm, &rank) && rank == root;
}

void count_from_one(int count, int *indices) {
    for (int i = 0; i < count; i++) indices[i] += indices[i] >= 0;
}

char *c_text(const char *text, size_t length, bool keeps_leading_blanks) {
    while (length && text[length - 1] == ' ') length--;
    while (length && *text == ' ' && !keeps_leading_blanks) text++, length--;
    return memcpy(allocate(length + 1, 1), text, length);
}

void fortran_text(const char *from, char *to, size_t length) {
    size_t used = strnlen(from, length);
    memcpy(to, from, used);
    memset(to + used, ' ', length - used);
}

static bool is_blank(const char *text, size_t length) {
    while (length && text[length - 1] == ' ') length--;
    return !length;
}

char **c_texts(const char *texts, size_t length, int count, int stride) {
    size_t step = length * stride;
    if (count < 0)
        for (count = 0; !is_blank(texts + count * step, length);) count++;
    char **strings = allocate(count + 1, sizeof *strings);
    for (int i = 0; i < count; i++) strings[i] = c_text(texts + i * step, length, false);
    return strings;
}

/* A command's arguments are a row of the array, and Fortran stores columns. */
char ***c_argvs(const char *texts, size_t length, int count) {
    char ***argvs = allocate(count + 1, sizeof *argvs);
    for (int i = 0; i < count; i++) argvs[i] = c_texts(texts + i * length, length, -1, count);
    return argvs;
}

void free_texts(char **strings) {
    for (char **each = strings; each && *each; each++) free(*each);
    free(strings);
}

void free_argvs(char ***argvs) {
    for (char ***each = argvs; each && *each; each++) free_texts(*each);
    free(argvs);
}

void next_call_is_fortran(bool is_fortran) {
    if (glass_next_call_is_fortran) glass_next_call_is_fortran(is_fortran);
}

/* C is given the address of a predefined attribute, and Fortran its value. */
MPI_Aint fortran_attribute(int keyval, void *value) {
    switch (keyval) {
    case MPI_TAG_UB:
    case MPI_IO:
    case MPI_HOST:
    case MPI_WTIME_IS_GLOBAL:
    case MPI_APPNUM:
    case MPI_LASTUSEDCODE:
    case MPI_UNIVERSE_SIZE:
    case MPI_WIN_DISP_UNIT:
    case MPI_WIN_CREATE_FLAVOR:
    case MPI_WIN_MODEL: return *(int *)value;
    case MPI_WIN_SIZE: return *(MPI_Aint *)value;
    default: return (MPI_Aint)value;
    }
}
