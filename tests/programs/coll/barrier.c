// No rank leaves a barrier before its partners arrive, even if it has fallen asleep there.
// ranks: 1 2 5
// flags: --mca pml_base_sleep_after 0
// flags: --mca modex_simulated_hosts 2 --mca btl sm,tcp,self
#include <time.h>

#include "forms.h"

// The same clock for all ranks, since the tests run on one machine.
static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void barrier(void) {
    for (int late = 0; late < 3; late++) {
        if (me == late)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        long long arrived = now(), last_arrival;
        IN_STYLE(MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init, comm);
        long long left = now();
        MPI_Allreduce(&arrived, &last_arrival, 1, MPI_LONG_LONG, MPI_MAX, comm);
        CHECK(left >= last_arrival);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    on_both_kinds(barrier);
    MPI_Finalize();
}
