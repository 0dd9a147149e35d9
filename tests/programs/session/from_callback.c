// A callback starts a session, which turns threads on, inside a call that took no lock and then
// waits. Afterwards one thread can block while another goes on.
// ranks: 2
#include <pthread.h>
#include <unistd.h>

#include "../check.h"

static MPI_Session session;
static int rank;

static int start_session(MPI_Comm comm, int key, void *value, void *state) {
    MPI_Info info;
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    return MPI_Info_free(&info);
}

static void *receive(void *comm) {
    int number;
    MPI_Recv(&number, 1, MPI_INT, rank, 0, *(MPI_Comm *)comm, MPI_STATUS_IGNORE);
    CHECK_EQ(number, 7);
    return NULL;
}

int main(void) {
    MPI_Comm copy, comm;
    MPI_Group group;
    pthread_t receiver;
    int key;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, start_session, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    usleep(50000 * rank);
    MPI_Comm_disconnect(&copy);
    MPI_Comm_free_keyval(&key);

    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    pthread_create(&receiver, NULL, receive, &comm);
    usleep(20000);
    MPI_Send(&(int){7}, 1, MPI_INT, rank, 0, comm);
    pthread_join(receiver, NULL);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    MPI_Finalize();
}
