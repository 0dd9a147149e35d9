// Uses shared memory in every way: rings, a doorbell, a fetch from a sender that computes, and the
// collectives' segment. An argument says when each rank closes its /proc entry to the others:
// at `start`, after `init`, or after `meeting` them.
#include "../../programs/check.h"
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGE = 1 << 18 };
static int numbers[LARGE];

static void hide_if(const char *now, const char *when) {
    if (when == NULL || strcmp(now, when) != 0)
        return;
    // Root sees everything until it gives its powers up.
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    CHECK_EQ(syscall(SYS_capset, &header, none), 0);
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 0), 0);
}

int main(int argc, char **argv) {
    int rank, size;
    hide_if("start", argv[1]);
    MPI_Init(&argc, &argv);
    hide_if("init", argv[1]);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 1; round <= 3; round++) {
        if (round == 3)
            hide_if("meeting", argv[1]);
        if (rank == 0) {
            MPI_Request send;
            for (int i = 0; i < LARGE; i++)
                numbers[i] = i + round;
            MPI_Isend(numbers, LARGE, MPI_INT, 1, 0, MPI_COMM_WORLD, &send);
            usleep(50000);
            MPI_Wait(&send, MPI_STATUS_IGNORE);
        } else if (rank == 1) {
            MPI_Recv(numbers, LARGE, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Bcast(numbers, LARGE, MPI_INT, 1, MPI_COMM_WORLD);
        MPI_Allreduce(MPI_IN_PLACE, numbers, LARGE, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int i = 0; i < LARGE; i++)
            CHECK_EQ(numbers[i], size * (i + round));
    }
    if (rank == 0)
        printf("all correct\n");
    MPI_Finalize();
    return 0;
}
