// Operations that stay in flight during later steps, and the many ways to complete them.

enum { MOST_PENDING = 12, MOST_FREED = 64 };

struct operation {
    struct buffer *buffers[2];
    void *arrays; // counts and displacements, which must last as long as the operation
    int is_receive, source, tag, words;
};

static _Thread_local MPI_Request requests[MOST_PENDING];
static _Thread_local struct operation operations[MOST_PENDING];
static _Thread_local int pending;
// The buffers of sends whose requests were freed. Only the end of the seed shows them complete.
static _Thread_local struct buffer *freed_sends[MOST_FREED];
static _Thread_local int freed;

static void finish(struct operation *it, const MPI_Status *status) {
    if (it->is_receive) {
        int words;
        MPI_Get_count(status, MPI_UNSIGNED, &words);
        EXPECT_EQ(status->MPI_SOURCE, it->source);
        EXPECT_EQ(status->MPI_TAG, it->tag);
        EXPECT_EQ(words, it->words);
    }
    retire(it->buffers[0]), retire(it->buffers[1]);
    free(it->arrays);
}

// Completes at least one operation. A loop of tests must get there as surely as a wait does.
static void complete_some(void) {
    MPI_Status statuses[MOST_PENDING];
    int indices[MOST_PENDING] = {below(&own, pending)}, count = 1, flag = 0;
    switch (below(&own, 8)) {
    case 0: MPI_Wait(&requests[indices[0]], statuses); break;
    case 1: MPI_Waitany(pending, requests, indices, statuses); break;
    case 2: MPI_Waitsome(pending, requests, &count, indices, statuses); break;
    case 3:
        while (!flag)
            MPI_Test(&requests[indices[0]], &flag, statuses);
        break;
    case 4:
        while (!flag)
            MPI_Testany(pending, requests, indices, &flag, statuses);
        break;
    case 5:
        for (count = 0; count == 0;)
            MPI_Testsome(pending, requests, &count, indices, statuses);
        break;
    default:
        for (count = 0; count < pending; count++)
            indices[count] = count;
        if (one_in(&own, 2))
            MPI_Waitall(pending, requests, statuses);
        else
            while (!flag)
                MPI_Testall(pending, requests, &flag, statuses);
    }
    for (int i = 0; i < count; i++) {
        finish(&operations[indices[i]], &statuses[i]);
        if (requests[indices[i]] != MPI_REQUEST_NULL) // a persistent one
            MPI_Request_free(&requests[indices[i]]);
    }
    int kept = 0;
    for (int i = 0; i < pending; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            requests[kept] = requests[i], operations[kept++] = operations[i];
    EXPECT_EQ(kept, pending - count);
    pending = kept;
}

// Leaves an operation in flight, and frees its datatypes under it.
static void defer(MPI_Request request, struct operation operation) {
    for (int i = 0; i < 2; i++)
        if (operation.buffers[i])
            free_type(&operation.buffers[i]->layout);
    requests[pending] = request, operations[pending++] = operation;
}

// Leaves room to defer two more. Call it only where this rank owes nobody a matching call.
static void make_room(void) {
    while (pending > MOST_PENDING - 2 || (pending > 0 && one_in(&own, 8)))
        complete_some();
}
