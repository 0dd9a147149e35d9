// Random legal programs in the main thread, while another makes the calls that are always safe.
// ranks: 2 5
// cflags: -pthread -O1
#include "run.h"

int main(int argc, char **argv) {
    return run_seeds(argc, argv, "funneled", MPI_THREAD_FUNNELED, 1);
}
