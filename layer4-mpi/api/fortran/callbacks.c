/* Fortran's procedures as C's callbacks, and the predefined ones.
 *
 * C cannot make a closure, and an operator or an error handler has no extra state. So there is a
 * fixed stock of functions, and each is given for good to one of the program's procedures. */
#include <pthread.h>
#include <stdint.h>

#include "glue.h"

/* No callback has more than six arguments, and each is an integer or a pointer. On x86-64 and AArch64
 * those go in the same registers, so one signature can pass on any of them. */
typedef intptr_t word;
typedef word adapter_function(procedure, word, word, word, word, word, word);

#define EIGHT(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n) \
    EIGHT(each, n##0) EIGHT(each, n##1) EIGHT(each, n##2) EIGHT(each, n##3) \
    EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
/* The numbers are octal. */
#define ALL(each) SIXTY_FOUR(each, 00) SIXTY_FOUR(each, 01) SIXTY_FOUR(each, 02) SIXTY_FOUR(each, 03)
enum { STOCK = 256 };

static struct {
    procedure adapter, callback;
} given[STOCK];

#define DEFINE(n)                                                                         \
    static word trampoline_##n(word a, word b, word c, word d, word e, word f) {          \
        return ((adapter_function *)given[n].adapter)(given[n].callback, a, b, c, d, e, f); \
    }
ALL(DEFINE)
#define LIST(n) (procedure)trampoline_##n,
static const procedure stock[STOCK] = {ALL(LIST)};

procedure trampoline(procedure adapter, procedure callback) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int n = 0;
    pthread_mutex_lock(&lock);
    while (n < STOCK && given[n].adapter && (given[n].adapter != adapter || given[n].callback != callback)) n++;
    if (n == STOCK) give_up("the program has passed MPI over 256 different procedures as callbacks, which is the limit");
    if (!given[n].adapter) given[n].adapter = adapter, given[n].callback = callback;
    pthread_mutex_unlock(&lock);
    return stock[n];
}

/* The glue knows these by their addresses and passes C's markers, but a program may call them too. */
#define PREDEFINED(stem, value)                                                                          \
    void stem##null_copy_fn_(int *old, int *keyval, value *state, value *in, value *out, int *flag, int *ierror) { \
        *flag = 0, *ierror = MPI_SUCCESS;                                                                \
    }                                                                                                    \
    void stem##dup_fn_(int *old, int *keyval, value *state, value *in, value *out, int *flag, int *ierror) { \
        *out = *in, *flag = 1, *ierror = MPI_SUCCESS;                                                    \
    }                                                                                                    \
    void stem##null_delete_fn_(int *object, int *keyval, value *in, value *state, int *ierror) {         \
        *ierror = MPI_SUCCESS;                                                                           \
    }
PREDEFINED(mpi_, int)
PREDEFINED(mpi_comm_, MPI_Aint)
PREDEFINED(mpi_type_, MPI_Aint)
PREDEFINED(mpi_win_, MPI_Aint)

void mpi_conversion_fn_null_(void) { give_up("MPI_CONVERSION_FN_NULL is a marker, and cannot be called"); }
void mpi_conversion_fn_null_c_(void) { give_up("MPI_CONVERSION_FN_NULL_C is a marker, and cannot be called"); }
