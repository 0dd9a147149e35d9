// Every wait, test and get_status call, on pending, finished, null and inactive requests.
// ranks: 1
#include "messages.h"

static MPI_Request requests[4];
static MPI_Status statuses[4];
static int values[4], indices[4], flag, place, count;

// Request 0 is null, 1 is inactive, and 2 and 3 wait for their tags.
static void post(void) {
    for (int i = 2; i < 4; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
}

static void finish(int tag) {
    MPI_Ssend(&tag, 1, MPI_INT, 0, tag, WORLD);
}

static void all(void) {
    post();
    finish(3);
    MPI_Testall(4, requests, &flag, statuses);
    CHECK(!flag && requests[3] != MPI_REQUEST_NULL);
    MPI_Request_get_status_all(4, requests, &flag, statuses);
    CHECK(!flag);
    finish(2);
    MPI_Request_get_status_all(4, requests, &flag, statuses);
    CHECK(flag && describes(&statuses[2], 0, 2, 1) && requests[2] != MPI_REQUEST_NULL);
    statuses[3].MPI_ERROR = 77;
    MPI_Testall(4, requests, &flag, statuses);
    CHECK(flag && is_empty(&statuses[0]) && is_empty(&statuses[1]));
    CHECK(describes(&statuses[3], 0, 3, 1) && statuses[3].MPI_ERROR == 77);
    CHECK(requests[1] != MPI_REQUEST_NULL && requests[3] == MPI_REQUEST_NULL);
    CHECK_CLASS(MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

static void any(void) {
    post();
    MPI_Testany(4, requests, &place, &flag, statuses);
    CHECK(!flag && place == MPI_UNDEFINED);
    finish(3);
    MPI_Request_get_status_any(4, requests, &place, &flag, statuses);
    CHECK(flag && place == 3 && requests[3] != MPI_REQUEST_NULL);
    MPI_Waitany(4, requests, &place, statuses);
    CHECK(place == 3 && describes(statuses, 0, 3, 1) && requests[3] == MPI_REQUEST_NULL);
    finish(2);
    MPI_Testany(4, requests, &place, &flag, statuses);
    CHECK(flag && place == 2 && describes(statuses, 0, 2, 1));
    MPI_Testany(4, requests, &place, &flag, statuses);
    CHECK(flag && place == MPI_UNDEFINED && is_empty(statuses));
}

static void some(void) {
    post();
    MPI_Testsome(4, requests, &count, indices, statuses);
    CHECK_EQ(count, 0);
    finish(3);
    MPI_Request_get_status_some(4, requests, &count, indices, statuses);
    CHECK(count == 1 && indices[0] == 3 && describes(statuses, 0, 3, 1));
    finish(2);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    CHECK(count == 2 && indices[0] == 2 && indices[1] == 3 && describes(&statuses[1], 0, 3, 1));
    MPI_Waitsome(4, requests, &count, indices, MPI_STATUSES_IGNORE);
    CHECK_EQ(count, MPI_UNDEFINED);
}

static void one(void) {
    post();
    MPI_Test(&requests[2], &flag, statuses);
    CHECK(!flag);
    for (int i = 2; i < 4; i++) {
        finish(i);
        MPI_Request_get_status(requests[i], &flag, statuses);
        CHECK(flag && describes(statuses, 0, i, 1));
        MPI_Test(&requests[i], &flag, statuses);
        CHECK(flag && describes(statuses, 0, i, 1) && values[i] == i);
        MPI_Test(&requests[i], &flag, statuses);
        CHECK(flag && is_empty(statuses));
    }
}

static void status_fields(void) {
    MPI_Status status = statuses[0];
    int source, tag, error;
    MPI_Status_set_source(&status, 1);
    MPI_Status_set_tag(&status, 2);
    MPI_Status_set_error(&status, 3);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_get_source(&status, &source);
    MPI_Status_get_tag(&status, &tag);
    MPI_Status_get_error(&status, &error);
    CHECK(source == 1 && tag == 2 && error == 3);
    CHECK(describes(&status, 1, 2, 0) && status.MPI_ERROR == 3 && was_cancelled(&status));
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    requests[0] = MPI_REQUEST_NULL;
    MPI_Recv_init(values, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    all();
    any();
    some();
    one();
    status_fields();
    MPI_Request_free(&requests[1]);
    MPI_Finalize();
}
