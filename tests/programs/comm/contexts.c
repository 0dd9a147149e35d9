// Whatever made them, no two communicators share messages; a freed one's requests still finish.
// ranks: 1 4
#include "world.h"

enum { MIXED = 300, ALL = 100000 };
static MPI_Comm comms[ALL];

// Every choice is the same on all ranks, and every result holds all of them.
static MPI_Comm descendant(MPI_Comm parent, int way) {
    MPI_Comm child, half, joined;
    MPI_Group group;
    int rank = rank_in(parent), size = size_of(parent);
    MPI_Comm_group(parent, &group);
    if (way == 0)
        MPI_Comm_split(parent, 0, -rank, &child);
    else if (way == 1)
        MPI_Comm_create(parent, group, &child);
    else if (way == 2)
        MPI_Comm_create_group(parent, group, 0, &child);
    else if (way == 3)
        MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, MPI_ERRORS_ABORT, &child);
    else if (way == 4)
        MPI_Cart_create(parent, 1, &size, (int[]){0}, 0, &child);
    else if (way == 5 && size > 1) {
        MPI_Comm_split(parent, rank % 2, 0, &half);
        MPI_Intercomm_create(half, 0, parent, 1 - rank % 2, 0, &joined);
        MPI_Intercomm_merge(joined, 0, &child);
        MPI_Comm_free(&joined);
        MPI_Comm_free(&half);
    } else
        MPI_Comm_dup(parent, &child);
    MPI_Group_free(&group);
    return child;
}

int main(void) {
    MPI_Init(NULL, NULL);
    int size = size_of(MPI_COMM_WORLD), got;
    srand(1);
    comms[0] = MPI_COMM_WORLD;
    for (int i = 1; i < MIXED; i++) {
        MPI_Comm parent = comms[rand() % i];
        comms[i] = descendant(parent, rand() % 7);
    }
    for (int i = MIXED; i < ALL; i++)
        MPI_Comm_dup(comms[i / 2], &comms[i]);

    // If two shared an id, the later one's receive would take the earlier one's message.
    for (int i = 0; i < 2 * MIXED; i++)
        MPI_Send(&i, 1, MPI_INT, (rank_in(comms[i]) + 1) % size, 0, comms[i]);
    for (int i = 2 * MIXED - 1; i >= 0; i--) {
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQ(got, i);
    }

    MPI_Request requests[2];
    int one = 1, sum = 0;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, comms[ALL - 1], &requests[0]);
    MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comms[ALL - 1], &requests[1]);
    MPI_Send(&size, 1, MPI_INT, (rank_in(comms[ALL - 1]) + 1) % size, 0, comms[ALL - 1]);
    for (int i = 1; i < ALL; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(got == size && sum == size);
    MPI_Finalize();
}
