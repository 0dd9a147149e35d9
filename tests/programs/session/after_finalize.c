// Every rank may start a session after MPI_Finalize, but MPI_COMM_WORLD does not come back.
// ranks: 1 3
// fails: the session works
// fails: exists only from MPI_Init to MPI_Finalize
#include "../comm/world.h"

int main(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    int size = sum_over(MPI_COMM_WORLD, 1);
    MPI_Finalize();
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    CHECK_EQ(sum_over(comm, 1), size);
    fputs("the session works\n", stderr);
    MPI_Barrier(MPI_COMM_WORLD);
}
