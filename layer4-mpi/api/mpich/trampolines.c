/* The program's callbacks expect MPICH's values, and most are given no word of ours to say which
 * function is meant. So the library gets one of many small functions, each of which knows its number.
 * A function keeps its trampoline for good, because the library may call it after its handle is freed.
 */
#include <pthread.h>

#include "translate.h"

#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n) \
    EIGHT(each, n##0) EIGHT(each, n##1) EIGHT(each, n##2) EIGHT(each, n##3) \
    EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
/* Numbers them in octal. */
#define ALL(each) \
    SIXTY_FOUR(each, 00) SIXTY_FOUR(each, 01) SIXTY_FOUR(each, 02) SIXTY_FOUR(each, 03) \
    SIXTY_FOUR(each, 04) SIXTY_FOUR(each, 05) SIXTY_FOUR(each, 06) SIXTY_FOUR(each, 07)
enum { MOST = 512 };

static struct {
    Adapter *adapter;
    void *function;
} targets[MOST];

__attribute__((noinline)) static int land(Word a, Word b, Word c, Word d, Word e, Word f, int number) {
    return targets[number].adapter(targets[number].function, (Word[]){a, b, c, d, e, f});
}

/* On x86-64 and AArch64 these six are registers, whichever of them the caller has set. */
#define DEFINE(n) \
    static int trampoline_##n(Word a, Word b, Word c, Word d, Word e, Word f) { \
        return land(a, b, c, d, e, f, n); \
    }
#define LIST(n) trampoline_##n,
ALL(DEFINE)
static void *const trampolines[MOST] = {ALL(LIST)};

void *trampoline(Adapter *adapter, void *function) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!is_address(function))
        return function;
    pthread_mutex_lock(&lock);
    int at = 0;
    while (at < MOST && targets[at].function &&
           (targets[at].function != function || targets[at].adapter != adapter))
        at++;
    if (at == MOST)
        give_up("a program built for MPICH may pass %d different functions as callbacks; use each "
                "again, or rebuild it with Glass MPI's mpicc", MOST);
    if (!targets[at].function) {
        targets[at].adapter = adapter;
        targets[at].function = function;
    }
    pthread_mutex_unlock(&lock);
    return trampolines[at];
}
