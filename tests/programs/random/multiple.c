// Random legal programs in three threads at once, each on communicators of its own.
// ranks: 1 3
// cflags: -pthread -O1
#include "run.h"

int main(int argc, char **argv) {
    return run_seeds(argc, argv, "multiple", MPI_THREAD_MULTIPLE, 3);
}
