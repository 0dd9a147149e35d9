// A second thread starts a session while the main thread, at MPI_THREAD_FUNNELED, is in a call that
// took no lock. From then on both may call MPI at once.
// ranks: 1
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"

static atomic_int is_in_a_call, has_session;
static char *page;

static void exchange(MPI_Comm comm) {
    for (int sent = 0, got; sent < 2000; sent++) {
        MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQ(got, sent);
    }
}

static void *use_a_session(void *unused) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    while (!is_in_a_call)
        usleep(1000);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    has_session = 1;
    MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    exchange(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return unused;
}

// Holds the main thread in the middle of a call, which the other thread must not get into.
static void linger(int signal) {
    is_in_a_call = signal;
    usleep(200000);
    CHECK(!has_session);
    mprotect(page, 1, PROT_READ);
}

int main(void) {
    int provided, packed, position = 0;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    pthread_create(&thread, NULL, use_a_session, NULL);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, linger);
    MPI_Pack(page, 1, MPI_INT, &packed, sizeof packed, &position, MPI_COMM_WORLD);
    signal(SIGSEGV, SIG_DFL);
    exchange(MPI_COMM_WORLD);
    pthread_join(thread, NULL);
    MPI_Finalize();
}
