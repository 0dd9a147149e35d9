// A communicator whose member has exited without starting MPI is an error, not a wait.
// ranks: 2
// fails: rank 0 is needed here, but it exited before MPI_Init or MPI_Session_init
#include "../check.h"

int main(void) {
    if (atoi(getenv("PMI_RANK")) == 0)
        return 0;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "never", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
}
