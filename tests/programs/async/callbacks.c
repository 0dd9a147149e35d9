// The progress thread runs an operator or a conversion only for a program that has asked for
// MPI_THREAD_MULTIPLE. A tool's callback hears of that thread's events in the program's next call.
// ranks: 2
// cflags: -pthread
// flags: --mca mpi_async_progress 1 -x LEVEL=single
// flags: --mca mpi_async_progress 1 -x LEVEL=session
// flags: --mca mpi_async_progress 1 -x LEVEL=multiple
#include "../tool/tool.h"
#include "outside.h"
#include <pthread.h>
#include <stdatomic.h>

static pthread_t main_thread;
static atomic_int here, elsewhere;
static int is_multiple;

static void note_thread(void) { ++*(pthread_equal(pthread_self(), main_thread) ? &here : &elsewhere); }

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    int bytes;
    MPI_Type_size(*type, &bytes);
    CHECK_EQ(bytes, sizeof(int));
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
    note_thread();
}

static int convert(void *memory, MPI_Datatype type, int count, void *file, MPI_Offset at, void *state) {
    (void)type, (void)state;
    memcpy(file, (int *)memory + at, count * sizeof(int));
    note_thread();
    return MPI_SUCCESS;
}

static int extent(MPI_Datatype type, MPI_Aint *bytes, void *state) {
    (void)type, (void)state;
    *bytes = sizeof(int);
    return MPI_SUCCESS;
}

// Rank 0 starts and leaves. Its thread then answers a message that follows rank 1's own start.
static void play(void (*begin)(MPI_Request *), int must_run_elsewhere) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    next_scene();
    here = elsewhere = 0;
    if (rank == 0) {
        MPI_Irecv(NULL, 0, MPI_INT, 1, 0, comm, &requests[1]);
        begin(&requests[0]);
        raise_flag();
        await_flag(1);
        while (must_run_elsewhere && !elsewhere) usleep(500);
    } else {
        await_flag(0);
        begin(&requests[0]);
        if (must_run_elsewhere) MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Ssend(NULL, 0, MPI_INT, 0, 0, comm);
        raise_flag();
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (rank == 0 && !must_run_elsewhere) CHECK(here > 0 && elsewhere == 0);
}

static MPI_Op op;
static MPI_File file;
static int one = 1, sum;

static void reduce(MPI_Request *request) { MPI_Ireduce(&one, &sum, 1, MPI_INT, op, 0, comm, request); }

static void write_all(MPI_Request *request) {
    MPI_File_iwrite_at_all(file, rank, &one, 1, MPI_INT, request);
}

static void nothing(MPI_Request *request) { (void)request; }

static void on_match(MPI_T_event_instance event, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *data) {
    (void)event, (void)registration, (void)safety, (void)data;
    note_thread();
}

int main(void) {
    main_thread = pthread_self();
    is_multiple = start() == MPI_THREAD_MULTIPLE;
    MPI_Op_create(add, 1, &op);
    play(reduce, is_multiple);
    if (rank == 0) CHECK_EQ(sum, 2);
    MPI_Op_free(&op);

    if (!is_multiple) {
        int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
        MPI_Register_datarep("ours", MPI_CONVERSION_FN_NULL, convert, extent, NULL);
        MPI_File_open(comm, "converted", mode, MPI_INFO_NULL, &file);
        MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "ours", MPI_INFO_NULL);
        play(write_all, 0);
        MPI_File_close(&file);
    }

    start_tool(MPI_THREAD_SINGLE);
    MPI_T_event_registration registration = listen_for("pml_message_matched", on_match, NULL);
    play(nothing, 0);
    OK(MPI_T_event_handle_free(registration, NULL, NULL));
    OK(MPI_T_finalize());
    finish();
    return 0;
}
