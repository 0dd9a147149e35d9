// Under a limit on the address space, as from `ulimit -v`, a call that needs a long temporary buffer
// gives MPI_ERR_NO_MEM: on that rank, and on those that need its data. No rank is left waiting.
// ranks: 2 3
// flags: --mca modex_simulated_hosts 1
// flags: --mca btl sm,tcp,self --mca modex_simulated_hosts 2
#include <sys/resource.h>
#include <unistd.h>

#include "../coll/forms.h"

// In doubles, 8 MiB.
enum { COUNT = 1 << 20, HEADROOM = 5 << 20 };

static void leave_only_headroom(void) {
    long pages;
    struct rlimit limit;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld", &pages) == 1 && !fclose(file));
    CHECK(!getrlimit(RLIMIT_AS, &limit));
    limit.rlim_cur = pages * sysconf(_SC_PAGESIZE) + HEADROOM;
    CHECK(!setrlimit(RLIMIT_AS, &limit));
}

static void keep_right(void *left, void *right, int *count, MPI_Datatype *type) {
    (void)left, (void)right, (void)count, (void)type;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    double *a = calloc(3 * COUNT, sizeof(double)), *b = calloc(3 * COUNT, sizeof(double));
    CHECK(a && b);
    MPI_Datatype spaced, whole;
    MPI_Type_create_resized(MPI_DOUBLE, 0, 2 * sizeof(double), &spaced);
    MPI_Type_contiguous(COUNT, MPI_DOUBLE, &whole);
    MPI_Type_commit(&spaced);
    MPI_Type_commit(&whole);
    MPI_Op op;
    MPI_Op_create(keep_right, 0, &op);
    // The transports take their memory now.
    MPI_Alltoall(a, 1 << 16, MPI_DOUBLE, b, 1 << 16, MPI_DOUBLE, comm);
    if (me == 0)
        leave_only_headroom();

    for (style = 0; style < STYLES; style++) {
        // Packing a type with gaps, the algorithm's own room, and an element that cannot be cut.
        CHECK_CLASS(CALL(Allreduce, Iallreduce, a, b, COUNT, spaced, op), MPI_ERR_NO_MEM);
        CHECK_CLASS(CALL(Exscan, Iexscan, a, b, COUNT, MPI_DOUBLE, MPI_SUM), MPI_ERR_NO_MEM);
        CHECK_CLASS(CALL(Alltoall, Ialltoall, MPI_IN_PLACE, 0, MPI_DOUBLE, b, COUNT, MPI_DOUBLE),
                    MPI_ERR_NO_MEM);
        CHECK_CLASS(CALL(Allreduce, Iallreduce, MPI_IN_PLACE, b, 1, whole, op), MPI_ERR_NO_MEM);

        int ranks = 1;
        CHECK_CLASS(CALL(Allreduce, Iallreduce, MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM), MPI_SUCCESS);
        CHECK_EQ(ranks, local_size);
    }
    if (me == 0) {
        MPI_Aint position = 0;
        CHECK_CLASS(MPI_Sendrecv_replace(a, COUNT, MPI_DOUBLE, 0, 0, 0, 0, comm, MPI_STATUS_IGNORE),
                    MPI_ERR_NO_MEM);
        CHECK_CLASS(MPI_Pack_external("external32", a, 1, whole, b, COUNT * sizeof(double), &position),
                    MPI_ERR_NO_MEM);
        // This one works a piece at a time.
        CHECK_CLASS(MPI_Reduce_local(a, b, COUNT, spaced, op), MPI_SUCCESS);
    }
    MPI_Op_free(&op);
    MPI_Type_free(&spaced);
    MPI_Type_free(&whole);
    free(a);
    free(b);
    MPI_Finalize();
}
