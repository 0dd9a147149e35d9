// A generalized request's callbacks run when the standard says, and may call MPI.
// ranks: 1
#include "messages.h"

typedef struct {
    int queries, frees, cancels, was_complete, code;
} Log;

static int query(void *state, MPI_Status *status) {
    Log *log = state;
    log->queries++;
    status->MPI_SOURCE = 4;
    status->MPI_TAG = 5;
    MPI_Status_set_elements(status, MPI_INT, 6);
    MPI_Status_set_cancelled(status, log->cancels > 0);
    return log->code;
}

static int release(void *state) {
    ((Log *)state)->frees++;
    return MPI_Barrier(MPI_COMM_SELF);
}

static int cancel(void *state, int complete) {
    ((Log *)state)->cancels++;
    ((Log *)state)->was_complete = complete;
    return MPI_SUCCESS;
}

static MPI_Request start(Log *log) {
    MPI_Request request;
    *log = (Log){0};
    MPI_Grequest_start(query, release, cancel, log, &request);
    return request;
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    join_ring();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    Log log;
    MPI_Status status;

    MPI_Request request = start(&log);
    CHECK(stays_pending(request) && log.queries == 0);
    MPI_Cancel(&request);
    CHECK(log.cancels == 1 && !log.was_complete);
    MPI_Grequest_complete(request);
    MPI_Cancel(&request);
    CHECK(log.cancels == 2 && log.was_complete);
    CHECK(!stays_pending(request) && log.queries == 1 && log.frees == 0);
    MPI_Wait(&request, &status);
    CHECK(log.queries == 2 && log.frees == 1);
    CHECK(describes(&status, 4, 5, 6) && was_cancelled(&status));

    // It is released by whichever comes last: MPI_Request_free or MPI_Grequest_complete.
    MPI_Request copy = request = start(&log);
    MPI_Request_free(&request);
    CHECK_EQ(log.frees, 0);
    MPI_Grequest_complete(copy);
    CHECK(log.frees == 1 && log.queries == 0);
    CHECK_CLASS(MPI_Grequest_complete(copy), MPI_ERR_REQUEST);
    MPI_Grequest_complete(request = start(&log));
    MPI_Request_free(&request);
    CHECK(log.frees == 1 && log.queries == 0);

    MPI_Grequest_complete(request = start(&log));
    log.code = MPI_ERR_IO;
    CHECK_EQ(MPI_Wait(&request, &status), MPI_ERR_IO);
    CHECK_EQ(log.frees, 1);
    MPI_Finalize();
}
