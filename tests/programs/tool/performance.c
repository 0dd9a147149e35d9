// Levels follow the queues, and each handle to a sum counts for itself, only while it is started.
// ranks: 1 3
#include "tool.h"

static MPI_T_pvar_session session;

static void check_by_source(const char *name, MPI_Comm comm, int size, int slope) {
    int index, count, bind;
    unsigned long long lengths[3];
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_LEVEL, &index));
    OK(MPI_T_pvar_get_info(index, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, &bind, NULL, NULL,
                           NULL));
    CHECK_EQ(bind, MPI_T_BIND_MPI_COMM);
    CHECK_EQ(MPI_T_pvar_handle_alloc(session, index, &(MPI_Comm){MPI_COMM_NULL}, &handle, &count),
             MPI_T_ERR_INVALID);
    OK(MPI_T_pvar_handle_alloc(session, index, &comm, &handle, &count));
    CHECK_EQ(count, size);
    OK(MPI_T_pvar_read(session, handle, lengths));
    for (int source = 0; source < size; source++)
        CHECK_EQ(lengths[source], slope * (source + 1));
    OK(MPI_T_pvar_handle_free(session, &handle));
    CHECK_EQ(handle, MPI_T_PVAR_HANDLE_NULL);
}

// Each rank sends rank 0 one more message than its number, and then keeps quiet.
static void queues(int rank, int size) {
    MPI_T_pvar_handle posted = probe(session, "pml_posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle early = probe(session, "pml_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle bytes = probe(session, "pml_unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    CHECK_EQ(MPI_T_pvar_start(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);
    for (int nth = 0; nth <= rank; nth++)
        MPI_Send(&nth, 1, MPI_INT, 0, nth, MPI_COMM_WORLD);
    if (rank > 0) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    int total = 0, number;
    MPI_Request requests[6];
    for (int source = 0; source < size; source++) {
        MPI_Probe(source, source, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int nth = 0; nth <= source; nth++)
            MPI_Irecv(NULL, 0, MPI_INT, source, 99, MPI_COMM_WORLD, &requests[total++]);
    }
    CHECK(value_of(session, posted) == total && value_of(session, early) == total);
    CHECK_EQ(value_of(session, bytes), total * sizeof(int));
    check_by_source("pml_ob1_posted_recvq_length", MPI_COMM_WORLD, size, 1);
    check_by_source("pml_ob1_unexpected_msgq_length", MPI_COMM_WORLD, size, 1);
    check_by_source("pml_ob1_unexpected_msgq_length", MPI_COMM_SELF, 1, 0);
    for (int nth = 0; nth < total; nth++) {
        MPI_Cancel(&requests[nth]);
        MPI_Wait(&requests[nth], MPI_STATUS_IGNORE);
        MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
    CHECK(value_of(session, posted) == 0 && value_of(session, early) == 0);
    for (int other = 1; other < size; other++)
        MPI_Send(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
}

static void sums(void) {
    MPI_T_pvar_session other;
    OK(MPI_T_pvar_session_create(&other));
    MPI_T_pvar_handle sent = probe(session, "pml_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bytes = probe(session, "pml_bytes_matched", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle theirs = probe(other, "pml_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    CHECK_EQ(MPI_T_pvar_start(session, theirs), MPI_T_ERR_INVALID_HANDLE);
    to_self(1);
    CHECK_EQ(value_of(session, sent), 0);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    to_self(2);
    OK(MPI_T_pvar_start(other, theirs));
    OK(MPI_T_pvar_stop(session, bytes));
    to_self(3);
    CHECK(value_of(session, sent) == 5 && value_of(other, theirs) == 3);
    CHECK_EQ(value_of(session, bytes), 2 * sizeof(int));

    unsigned long long value;
    OK(MPI_T_pvar_readreset(session, sent, &value));
    to_self(1);
    CHECK(value == 5 && value_of(session, sent) == 1);
    OK(MPI_T_pvar_write(session, sent, &(unsigned long long){100}));
    to_self(1);
    CHECK_EQ(value_of(session, sent), 101);
    OK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK(value_of(session, sent) == 0 && value_of(session, bytes) == 0);
    CHECK_EQ(value_of(other, theirs), 5);
    CHECK_EQ(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &value), MPI_T_ERR_INVALID_HANDLE);

    MPI_T_pvar_session stale = other;
    OK(MPI_T_pvar_session_free(&other));
    CHECK_EQ(other, MPI_T_PVAR_SESSION_NULL);
    CHECK_EQ(MPI_T_pvar_read(stale, theirs, &value), MPI_T_ERR_INVALID_SESSION);
}

int main(void) {
    int rank, size, scope;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    start_tool(MPI_THREAD_SINGLE);
    // A tool that comes this late is told that it can set nothing.
    OK(MPI_T_cvar_get_info(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, &scope));
    CHECK_EQ(scope, MPI_T_SCOPE_READONLY);

    OK(MPI_T_pvar_session_create(&session));
    queues(rank, size);
    sums();
    MPI_T_pvar_handle barriers = probe(session, "coll_operations", MPI_T_PVAR_CLASS_COUNTER);
    OK(MPI_T_pvar_start(session, barriers));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    CHECK_EQ(value_of(session, barriers), 1);
    CHECK_EQ(value_of(session, probe(session, "pml_posted_receives", MPI_T_PVAR_CLASS_LEVEL)), 0);
    OK(MPI_T_finalize());
}
