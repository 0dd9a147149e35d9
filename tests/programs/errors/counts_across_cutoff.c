// Counts that make the ranks choose different algorithms end in a deadlock report, even though the
// halves of the long vector are just as long as the short one.
// ranks: 2 4
// flags: --mca coll ^sm
// fails: deadlock
#include "../check.h"

static double in[1 << 17], out[1 << 17];

int main(int argc, char **argv) {
    int me, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int count = size == 2 ? 1 << 16 : 3072;
    MPI_Allreduce(in, out, me == 0 ? count : 2 * count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(!"the call returned");
}
