// Each bad argument gives its class, and a sentence with the call, the rank and the argument.
// ranks: 2
#include <string.h>

#include "../pt2pt/messages.h"

static void check_sentence(int code, int class, const char *call, const char *words, int line) {
    char text[MPI_MAX_ERROR_STRING], start[80];
    int len;
    MPI_Error_string(code, text, &len);
    snprintf(start, sizeof start, "%.*s on rank %d: ", (int)strcspn(call, "("), call, rank);
    check_that(check_class_of(code) == class && strstr(text, start) == text && strstr(text, words),
               __FILE__, line, "%s says: %s", call, text);
    CHECK_EQ(len, strlen(text));
}
#define REFUSED(call, class, words) check_sentence(call, class, #call, words, __LINE__)

static int data[LARGE];

static void bad_arguments(void) {
    REFUSED(MPI_Send(data, 1, MPI_INT, 2, 0, WORLD), MPI_ERR_RANK,
            "dest is 2, but MPI_COMM_WORLD has 2 ranks; use one from 0 to 1");
    REFUSED(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK, "dest is -1");
    REFUSED(MPI_Recv(data, 1, MPI_INT, -9, 0, WORLD, NULL), MPI_ERR_RANK, "source is -9");
    REFUSED(MPI_Send(data, -1, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -1");
    REFUSED(MPI_Send_c(data, INT64_MAX, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is 92233");
    REFUSED(MPI_Sendrecv(data, 1, MPI_INT, 0, 0, data, -2, MPI_INT, 0, 0, WORLD, NULL),
            MPI_ERR_COUNT, "recvcount is -2");
    REFUSED(MPI_Ssend(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "tag is MPI_ANY_TAG");
    REFUSED(MPI_Probe(0, -7, WORLD, NULL), MPI_ERR_TAG, "tag is -7");
    REFUSED(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf is NULL");
    REFUSED(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "is MPI_IN_PLACE");
    REFUSED(MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request is NULL");
    REFUSED(MPI_Comm_rank(WORLD, NULL), MPI_ERR_ARG, "rank is NULL");
    REFUSED(MPI_Waitall(-1, NULL, NULL), MPI_ERR_COUNT, "count is -1");
    REFUSED(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "only once");
}

static void bad_handles(void) {
    REFUSED(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    REFUSED(MPI_Send(data, 1, (MPI_Datatype)WORLD, 0, 0, WORLD), MPI_ERR_TYPE, "is no datatype");
    REFUSED(MPI_Comm_size(MPI_COMM_NULL, data), MPI_ERR_COMM, "comm is MPI_COMM_NULL");
    REFUSED(MPI_Comm_size((MPI_Comm)data, data), MPI_ERR_COMM, "is no communicator");
    REFUSED(MPI_Comm_size(NULL, data), MPI_ERR_COMM, "comm is 0x0");

    MPI_Request requests[2], stale;
    MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    REFUSED(MPI_Start(&requests[0]), MPI_ERR_REQUEST, "not persistent");
    REFUSED(MPI_Comm_size((MPI_Comm)requests[0], data), MPI_ERR_COMM, "is no communicator");
    requests[1] = stale = requests[0];
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Recv_init(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    REFUSED(MPI_Wait(&stale, NULL), MPI_ERR_REQUEST, "has been freed");
    REFUSED(MPI_Test(&stale, data, NULL), MPI_ERR_REQUEST, "has been freed");
    REFUSED(MPI_Waitall(2, requests, NULL), MPI_ERR_REQUEST, "array_of_requests[1]");
    MPI_Start(&requests[0]);
    REFUSED(MPI_Start(&requests[0]), MPI_ERR_REQUEST, "still active");
    MPI_Request_free(&requests[0]);
    REFUSED(MPI_Request_free(&requests[0]), MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");
    REFUSED(MPI_Cancel(&requests[0]), MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");
    MPI_Message message = MPI_MESSAGE_NULL;
    REFUSED(MPI_Mrecv(data, 1, MPI_INT, &message, NULL), MPI_ERR_REQUEST, "MPI_MESSAGE_NULL");
}

static void truncation(int count) {
    MPI_Request sends[3], receives[2];
    MPI_Status statuses[2] = {{.MPI_ERROR = 77}, {.MPI_ERROR = 77}};
    fill(data, count, 1);
    for (int tag = 0; tag < 3; tag++)
        MPI_Isend(data, tag == 1 ? 2 : count, MPI_INT, right, tag, WORLD, &sends[tag]);
    int room[5] = {0};
    REFUSED(MPI_Recv(room, 2, MPI_INT, left, 0, WORLD, statuses), MPI_ERR_TRUNCATE, "room for 8;");
    CHECK(holds(room, 2, 1) && room[2] == 0);
    CHECK(describes(statuses, left, 0, 2) && statuses[0].MPI_ERROR == 77);

    MPI_Irecv(room, 2, MPI_INT, left, 1, WORLD, &receives[0]);
    MPI_Irecv(room + 2, 2, MPI_INT, left, 2, WORLD, &receives[1]);
    CHECK_EQ(MPI_Waitall(2, receives, statuses), MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && receives[1] == MPI_REQUEST_NULL && room[4] == 0);
    check_sentence(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE, "MPI_Waitall", "tag 2", __LINE__);
    CHECK_CLASS(MPI_Waitall(3, sends, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    truncation(3);
    truncation(LARGE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    bad_arguments();
    bad_handles();
    MPI_Finalize();
}
