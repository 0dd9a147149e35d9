// Both ranks wait for work that a second thread of rank 0 has yet to start, in a session. It is a
// program of its own because merely naming MPI_Session_init changes what the library can rule out.
#include <pthread.h>

#include "scenes.h"

static void *in_a_session(void *unused) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    if (rank == 0) usleep(1800000);  // Much longer than a verdict takes.
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return unused;
}

static void late_session(void) {
    pthread_t thread;
    if (rank == 0) {
        pthread_create(&thread, NULL, in_a_session, NULL);
        MPI_Barrier(WORLD);
        pthread_join(thread, NULL);
    } else {
        in_a_session(NULL);
        MPI_Barrier(WORLD);
    }
}

int main(int argc, char **argv) { return play(argc, argv, (struct scene[]){SCENE(late_session), {0}}); }
