// Ways for rank 1 to die.
#include <assert.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenes.h"

static int *volatile nowhere;

static void store(void) {
    *nowhere = 1; // the store
}

static void null_pointer(void) {
    printf("half a line");
    if (rank == 1) store(); // the call of store
}

static void short_buffer(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + page, page, PROT_NONE);
    if (rank == 1) MPI_Send(memory + page - 40, 100, MPI_INT, 0, 0, WORLD); // the overlong send
    if (rank == 0) MPI_Recv(large, 100, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void assertion(void) {
    assert(rank != 1); // the assertion
}

static void trap(void) {
    if (rank == 1) __builtin_trap(); // the trap
}

// From here on every allocation of any size fails too.
static void broken_heap(void) {
    for (char *volatile block; rank == 1;) {
        block = malloc(10000); // the allocation
        memset(block, 0xff, 10064);
    }
}

static void recursion(void) {
    if (rank == 1) recursion(); // the recursion
    number++;
}

static void child_crashes(void) {
    if (fork() == 0) store();
    wait(NULL);
    if (rank == 1) exit(3);
}

static void own_handler(int signal) { _exit(signal + 40); }

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(null_pointer), SCENE(short_buffer), SCENE(assertion),
        SCENE(broken_heap),  SCENE(recursion),    SCENE(child_crashes),
        SCENE(trap),         {0},
    };
    if (getenv("OWN_HANDLER")) signal(SIGSEGV, own_handler);
    return play(argc, argv, scenes);
}
