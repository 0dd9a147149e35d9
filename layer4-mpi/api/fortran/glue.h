/* What the generated glue calls to turn Fortran's arguments into C's, and back.
 *
 * Fortran passes everything by address, and then each string's length. An INTEGER and a LOGICAL are
 * C's int, and a status is laid out as in C. mpi_f08's handles are structs of one int. */
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "descriptor.h"
#include "fortran_abi.h"

/* Libraries other than ours lack this, and then an attribute is the same word in both languages. */
extern void glass_next_call_is_fortran(int is_fortran) __attribute__((weak));

#define WEAK __attribute__((weak))

#pragma GCC visibility push(hidden)

/* ierror is optional in mpi_f08. */
static inline void set_ierror(int *ierror, int code) {
    if (ierror) *ierror = code;
}

static inline void *c_buffer(void *buffer) {
    if (IS_BOTTOM(buffer)) return MPI_BOTTOM;
    if (IS_IN_PLACE(buffer)) return MPI_IN_PLACE;
    return IS_BUFFER_AUTOMATIC(buffer) ? MPI_BUFFER_AUTOMATIC : buffer;
}

static inline MPI_Status *c_status(void *status) {
    return IS_STATUS_IGNORE(status) ? MPI_STATUS_IGNORE : status;
}

/* arguments.c */

/* Zeroed memory. If there is none, the job ends. */
void *allocate(MPI_Count count, size_t size);
void give_up(const char *why) __attribute__((noreturn));

/* An array of so few handles is converted on the stack. */
enum { FEW = 32 };
#define HANDLE_ARRAYS(stem, handle)                                        \
    handle *stem##_array_in(MPI_Count count, const int *from, handle *few); \
    void stem##_array_out(MPI_Count count, const handle *from, int *to);
HANDLE_ARRAYS(Type, MPI_Datatype)
HANDLE_ARRAYS(Request, MPI_Request)
HANDLE_ARRAYS(Info, MPI_Info)
#undef HANDLE_ARRAYS

/* The lengths that no parameter gives. They are 0 if the communicator has no such thing. */
int peers(MPI_Comm comm), in_neighbors(MPI_Comm comm), out_neighbors(MPI_Comm comm);
bool is_root(MPI_Comm comm, int root);

/* Fortran counts requests from 1. */
void count_from_one(int count, int *indices);

char *c_text(const char *text, size_t length, bool keeps_leading_blanks);
void fortran_text(const char *from, char *to, size_t length);
/* Lists of strings, which end with a null pointer. The strings are `stride` lengths apart, and
 * with a negative count a blank one is the last. */
char **c_texts(const char *texts, size_t length, int count, int stride);
char ***c_argvs(const char *texts, size_t length, int count);
void free_texts(char **strings), free_argvs(char ***argvs);

void next_call_is_fortran(bool is_fortran);
MPI_Aint fortran_attribute(int keyval, void *value);

/* callbacks.c */

typedef void (*procedure)(void);
/* A C function that calls `adapter` with `callback`, and then with its own arguments. */
procedure trampoline(procedure adapter, procedure callback);

/* sections.c and section_types.c */

typedef struct descriptor descriptor;

/* The call's array sections that have gaps, and what stands in for them. */
struct sections {
    int code;
    int type_count;
    MPI_Datatype types[2];
    struct copy *copies;
};

/* What to pass in place of a section, its count and its datatype. */
struct view {
    void *address;
    int count;
    MPI_Count large_count;
    int datatype;
};

void *first_element(const descriptor *section);
size_t element_size(const descriptor *section);
void *without_gaps(struct sections *all, const descriptor *section);
void check_reach(struct sections *all, const descriptor *section, MPI_Count count, int datatype);
void *copy_of(struct sections *all, const descriptor *section, bool is_written);
struct view view_of(struct sections *all, const descriptor *section, int partitions, MPI_Count count,
                    int datatype);
/* If there is a request, the copies last as long as it does. */
void end_sections(struct sections *all, const int *request, bool is_persistent, int *ierror);

/* The requests that have copies, if any do. */
extern struct copy *_Atomic waiting_copies;
void copy_in_at_start(int count, const MPI_Request *requests);
/* `before` is from `requests_before`, and is freed. */
MPI_Request *requests_before(int count, const MPI_Request *requests);
void copy_out_if_complete(int count, MPI_Request *before, const MPI_Request *after);

#pragma GCC visibility pop
