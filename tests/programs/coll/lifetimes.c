// Collectives that overlap, restart, outlive their arguments, or run on very many communicators.
// ranks: 1 3
#include <dirent.h>

#include "forms.h"

static void persistent_calls_start_in_any_order_and_see_new_data(void) {
    int value = 0, sum, from_root;
    MPI_Request requests[2];
    MPI_Allreduce_init(&value, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(&from_root, 1, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[1]);
    for (int round = 1; round < 9; round++) {
        value = round, from_root = me == 0 ? -round : 0;
        MPI_Start(&requests[me % 2]);
        MPI_Start(&requests[1 - me % 2]);
        MPI_Barrier(comm);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK_EQ(sum, round * local_size);
        CHECK_EQ(from_root, -round);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void a_call_outlives_its_communicator_and_datatype(void) {
    MPI_Comm copy;
    MPI_Datatype every_other;
    MPI_Comm_dup(comm, &copy);
    MPI_Type_vector(LONGEST, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    clear(LONGEST);
    for (int i = 0; i < LONGEST; i++)
        out[2 * i] = i, expected[2 * i] = i * local_size;
    MPI_Iallreduce(out, in, 1, every_other, MPI_SUM, copy, &request);
    MPI_Type_free(&every_other);
    MPI_Comm_free(&copy);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_RESULT();
}

// Rank 0 waits in shared memory while its peer cannot arrive until a message has moved.
static void messages_move_while_a_rank_waits_in_a_collective(void) {
    request = MPI_REQUEST_NULL;
    if (me == 0 && local_size > 1)
        MPI_Irecv(in, ROOM, MPI_INT, 1, 0, comm, &request);
    if (me == 1)
        MPI_Ssend(out, ROOM, MPI_INT, 0, 0, comm);
    MPI_Barrier(comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void many_busy_communicators_keep_no_descriptors(void) {
    enum { MANY = 60 };
    MPI_Comm copies[MANY];
    int before = 0;
    for (int i = 0; i < MANY; i++) {
        MPI_Comm_dup(comm, &copies[i]);
        for (int call = 0; call < 6; call++) {
            fill(in, 500, i);
            MPI_Allreduce(MPI_IN_PLACE, in, 500, MPI_INT, MPI_SUM, copies[i]);
            CHECK_EQ(in[499], (i + 499) * local_size);
        }
        before = i == 0 ? open_descriptors() : before;
    }
    // A few connections may have been made since.
    CHECK(open_descriptors() <= before + 2 * local_size);
    for (int i = 0; i < MANY; i++)
        MPI_Comm_free(&copies[i]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    persistent_calls_start_in_any_order_and_see_new_data();
    a_call_outlives_its_communicator_and_datatype();
    messages_move_while_a_rank_waits_in_a_collective();
    many_busy_communicators_keep_no_descriptors();
    MPI_Finalize();
}
