/* What the generated and the hand-written parts of the translation share.
 *
 * Names that start with MPI_ are MPICH's ("theirs"), and those with STD_ the standard ABI's ("ours").
 */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include <mpi.h>

#include "standard.h"

/* A tool may define MPI_Send, and reach this one as PMPI_Send. */
#define PROFILED(name) extern __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

/* The library's function. Both ABIs use the same names, so the linker cannot be asked for it. */
#define OURS(stem) ((__typeof__(STD_##stem) *)LOOK_UP("MPI_" #stem))
#define LOOK_UP(name) \
    ({ \
        static void *known; \
        void *found = __atomic_load_n(&known, __ATOMIC_ACQUIRE); \
        __builtin_expect(found != NULL, 1) ? found : look_up(name, &known); \
    })

/* Stays in a result that the library has not set, so that the program's variable is left alone. */
#define UNSET INT_MIN

/* `name`, room for `length` translated elements of the program's `array`, with that length as `name##_n`. */
#define ROOM(type, name, array, length) \
    type name##few[32]; \
    long name##_n = is_address(array) ? (length) : 0; \
    type *name = !is_address(array) ? (void *)(array) \
                 : name##_n <= 32   ? name##few \
                                    : allocate(name##_n, sizeof(type))
#define EACH(name) for (long i = 0; i < name##_n; i++)
#define RELEASE(name) if (name##_n > 32) free(name)

#pragma GCC visibility push(hidden)

/* library.c */
void *look_up(const char *name, void **known);
void *allocate(long count, size_t size);
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* values.c */
/* MPICH has two handles for our MPI_REAL2. The program gets back the one that it gave last. */
extern MPI_Datatype real2;
/* Our handle as an int is its low half. The library can restore the rest, but that takes its lock, so
 * the handles that it gave out last are kept here. A newer one with the same int takes the same place. */
enum { RECENT = 1 << 14 };
extern void *recent[RECENT];
void ours_status(const MPI_Status *status, STD_Status *into);
void theirs_status(const STD_Status *status, MPI_Status *into);
void shorten(const char *text, char *into, int room, int *length);
int peers(STD_Comm comm, int *length);
int in_neighbors(STD_Comm comm, int *length);
int out_neighbors(STD_Comm comm, int *length);
int is_root(STD_Comm comm, int root, int *answer);
long sum(const int *numbers, long length);

/* trampolines.c. Every callback takes at most six arguments, each of which fits a word. */
typedef intptr_t Word;
typedef int Adapter(void *function, const Word *arguments);
void *trampoline(Adapter *adapter, void *function);

/* extras.c */
int lack(const char *name, MPI_Comm comm, int *code);

static inline void **place_of(int handle) {
    return &recent[(handle + ((unsigned)handle >> 26) * 1021u) % RECENT];
}

static inline int remember(void *handle) {
    int number = (int)(intptr_t)handle;
    __atomic_store_n(place_of(number), handle, __ATOMIC_RELAXED);
    return number;
}

/* Null if it is not there. */
static inline void *recall(int handle) {
    void *whole = __atomic_load_n(place_of(handle), __ATOMIC_RELAXED);
    if ((int)(intptr_t)whole == handle)
        return whole;
    if (handle == (intptr_t)STD_COMM_WORLD)
        give_up("this program was built for the standard ABI; run it without `--abi mpich`");
    return NULL;
}

#include "generated.h"

#pragma GCC visibility pop

/* Anything else is passed on as it is, for the library to refuse or to take as a sentinel. */
static inline int is_address(const void *pointer) {
    return (uintptr_t)pointer >= 4096;
}

static inline void *ours_buffer(const void *buffer) {
    return buffer == MPI_IN_PLACE           ? STD_IN_PLACE
           : buffer == MPI_BUFFER_AUTOMATIC ? STD_BUFFER_AUTOMATIC
                                            : (void *)buffer;
}

/* The library clears the fourth private word when it fills a status in. */
static inline void unset_status(STD_Status *status) {
    status->STD_ERROR = status->STD_internal[3] = UNSET;
}

static inline int theirs_result(int code) {
    return code == STD_SUCCESS ? MPI_SUCCESS : theirs_error(code);
}
