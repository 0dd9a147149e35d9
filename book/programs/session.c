// A library function that uses MPI, in a program that never calls MPI_Init.
#include <mpi.h>
#include <stdio.h>

static int count_processes(const char *set) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int one = 1, count;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, set, &group);
    MPI_Comm_create_from_group(group, "org.example.count", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                               &comm);
    MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return count;
}

int main(void) {
    int everyone = count_processes("mpi://WORLD");
    printf("%d in the world, %d here\n", everyone, count_processes("mpi://SELF"));
    return 0;
}
