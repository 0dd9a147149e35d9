// The calls that are always available, with MPI_Comm_rank and MPI_Comm_size, work on a second thread
// whatever the main thread is doing. They may fail there, and they never wait for the main thread.
// ranks: 1
// flags: -x LEVEL=funneled
// flags: -x LEVEL=multiple
// flags: -x LEVEL=funneled --trace trace.json
// flags: -x LEVEL=funneled --check
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"

enum { ROUNDS = 300, COMMS = 300 };
static MPI_Comm shared;
static atomic_int rounds, is_done, errors_on_shared;
static char *page;

static void count_errors(MPI_Comm *comm, int *code, ...) {
    CHECK_EQ(check_class_of(*code), MPI_ERR_ARG);
    errors_on_shared += *comm == shared;
}

static void ignore(MPI_Session *session, int *code, ...) { (void)session, (void)code; }

static void ask_about_mpi(void) {
    int one, other;
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    CHECK(MPI_Initialized(&one) == MPI_SUCCESS && one);
    CHECK(MPI_Finalized(&one) == MPI_SUCCESS && !one);
    CHECK(MPI_Is_thread_main(&one) == MPI_SUCCESS && !one);
    CHECK(MPI_Query_thread(&one) == MPI_SUCCESS && one >= MPI_THREAD_FUNNELED);
    CHECK(MPI_Get_version(&one, &other) == MPI_SUCCESS && one == MPI_VERSION);
    CHECK(MPI_Get_library_version(text, &one) == MPI_SUCCESS && one > 0);
    CHECK(MPI_Get_processor_name(text, &one) == MPI_SUCCESS && one > 0);
    CHECK(MPI_Comm_rank(MPI_COMM_WORLD, &one) == MPI_SUCCESS && one == 0);
    CHECK(MPI_Comm_size(shared, &one) == MPI_SUCCESS && one == 1);
    CHECK_EQ(MPI_Comm_fromint(MPI_Comm_toint(shared)), shared);
}

static void make_and_free(void) {
    MPI_Info info, copy;
    MPI_Errhandler handler;
    int keys, error_class;
    MPI_Info_create_env(0, NULL, &info);
    MPI_Info_dup(info, &copy);
    CHECK(MPI_Info_get_nkeys(copy, &keys) == MPI_SUCCESS && keys > 0);
    CHECK_CLASS(MPI_Info_delete(copy, "absent"), MPI_ERR_INFO_NOKEY);
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
    MPI_Session_create_errhandler(ignore, &handler);
    CHECK_EQ(MPI_Errhandler_free(&handler), MPI_SUCCESS);
    MPI_Add_error_class(&error_class);
    CHECK_EQ(MPI_Remove_error_class(error_class), MPI_SUCCESS);
}

static void fail(void) {
    int answer, before = errors_on_shared;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(MPI_Comm_size(MPI_COMM_NULL, &answer), text, &answer);
    CHECK(strstr(text, "MPI_Comm_size on rank 0: comm is MPI_COMM_NULL"));
    CHECK_CLASS(MPI_Get_version(NULL, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Session_call_errhandler(MPI_SESSION_NULL, MPI_ERR_OTHER), MPI_ERR_SESSION);
    CHECK_CLASS(MPI_Comm_rank(shared, NULL), MPI_ERR_ARG);
    CHECK_EQ(errors_on_shared, before + 1);
}

static void *work(void *unused) {
    for (; !is_done; rounds++) {
        ask_about_mpi();
        make_and_free();
        fail();
    }
    return unused;
}

// Holds the main thread in the middle of a call until the other has been right round.
static void wait_for_a_round(int signal) {
    (void)signal;
    for (int start = rounds; rounds < start + 2;)
        sched_yield();
    mprotect(page, 1, PROT_READ);
}

int main(void) {
    int provided, packed, position = 0, size;
    int level = strcmp(getenv("LEVEL"), "multiple") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE;
    MPI_Errhandler counter;
    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &shared);
    MPI_Comm_create_errhandler(count_errors, &counter);
    MPI_Comm_set_errhandler(shared, counter);

    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    static MPI_Comm comms[COMMS];
    for (int i = 0; i < COMMS || rounds < ROUNDS; i++) {
        int got = -1;
        MPI_Comm *comm = &comms[i % COMMS];
        if (i >= COMMS)
            MPI_Comm_free(comm);
        MPI_Comm_dup(shared, comm);
        MPI_Comm_set_errhandler(shared, counter);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        MPI_Sendrecv(&i, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, shared, MPI_STATUS_IGNORE);
        CHECK_EQ(got, i);
    }

    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, wait_for_a_round);
    MPI_Pack(page, 1, MPI_INT, &packed, sizeof packed, &position, shared);
    signal(SIGSEGV, SIG_DFL);
    is_done = 1;
    pthread_join(worker, NULL);

    MPI_Comm freed = comms[0];
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    CHECK_CLASS(MPI_Comm_size(freed, &size), MPI_ERR_COMM);
    MPI_Comm_free(&shared);
    MPI_Errhandler_free(&counter);
    MPI_Finalize();
}
