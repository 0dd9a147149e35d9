// A correct program in which ranks wait long for a late one, where the library's own calls have had
// other sizes before, and where the ranks of one call rightly give different counts.
#include "../../programs/check.h"

#include <pthread.h>
#include <unistd.h>

enum { RANKS = 6, LATE_SECONDS = 4 };
static int me;

static MPI_Group range(int first, int last) {
    MPI_Group world, part;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, 1}}, &part);
    MPI_Group_free(&world);
    return part;
}

// The two calls have one tag and one group, and so meet in one context.
static void *same_tag(void *unused) {
    MPI_Comm half, both;
    MPI_Group low = range(0, 2), high = range(3, 5), ours = me < 3 ? low : high;
    MPI_Comm_create_from_group(ours, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &half);
    if (me == 3)
        sleep(LATE_SECONDS);
    MPI_Intercomm_create_from_groups(ours, 0, me < 3 ? high : low, 0, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &both);
    MPI_Comm_free(&half);
    MPI_Comm_free(&both);
    MPI_Group_free(&low);
    MPI_Group_free(&high);
    return unused;
}

// Each group sends another count, and the bystanders of a rooted call give none.
static void *two_groups(void *comm) {
    int sent = me < 2 ? 3 : 500, received = 503 - sent;
    static int word[7], in[500], out[500 * RANKS];
    MPI_Comm both = *(MPI_Comm *)comm;
    MPI_Request request;
    int root = me == 0 ? MPI_ROOT : me == 1 ? MPI_PROC_NULL : 0;
    if (me == 0)
        sleep(LATE_SECONDS);
    MPI_Iallgather(in, sent, MPI_INT, out, received, MPI_INT, both, &request);
    MPI_Bcast(word, me == 1 ? 0 : 7, MPI_INT, root, both);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return NULL;
}

// Persistent calls start in another order on each rank, and only the sizes of the types agree.
static void *any_order(void *comm) {
    static int data[2][1000];
    MPI_Request requests[2];
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    for (int call = 0; call < 2; call++)
        MPI_Bcast_init(data[call], (call ? 1000 : 2) / (1 + me % 2), me % 2 ? pair : MPI_INT, 5, *(MPI_Comm *)comm,
                       MPI_INFO_NULL, &requests[call]);
    if (me == 5)
        sleep(LATE_SECONDS);
    MPI_Start(&requests[me % 2]);
    MPI_Start(&requests[1 - me % 2]);
    for (int done = 0; !done; usleep(1000))
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&pair);
    return NULL;
}

int main(int argc, char **argv) {
    int size, level;
    MPI_Comm side, both, copy;
    pthread_t threads[2];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQ(size, RANKS);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_split(MPI_COMM_WORLD, me < 2, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, me < 2 ? 2 : 0, 0, &both);
    pthread_create(&threads[0], NULL, two_groups, &both);
    pthread_create(&threads[1], NULL, any_order, &copy);
    same_tag(NULL);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    MPI_Finalize();
    return 0;
}
