// A session, its groups and a communicator need only the processes that are in them. The last rank
// starts MPI after the others have finished with theirs, and the one before it never does.
// ranks: 3 5
#include "../comm/world.h"
#include <unistd.h>

static MPI_Comm comm_of(MPI_Session session, int first, int last, int stride) {
    MPI_Group world, some;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, stride}}, &some);
    MPI_Comm_create_from_group(some, "local", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&some);
    MPI_Group_free(&world);
    return comm;
}

static void sum_and_free(MPI_Comm comm, int expected) {
    for (int i = 0; i < 8; i++)
        CHECK_EQ(sum_over(comm, 1), expected);
    MPI_Comm_free(&comm);
}

int main(void) {
    int rank = atoi(getenv("PMI_RANK")), last = atoi(getenv("PMI_SIZE")) - 1;
    if (rank == last - 1 && !getenv("GLASS_CLI_MCA_mpi_check"))
        return 0;
    while (rank == last && remove("finished") != 0)
        usleep(1000);
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    sum_and_free(comm_of(session, rank, rank, 1), 1);
    if (rank < last - 1)
        sum_and_free(comm_of(session, 0, last - 2, 1), last - 1);
    if (rank == 0)
        fclose(fopen("finished", "w"));
    if (rank == 0 || rank == last)
        sum_and_free(comm_of(session, 0, last, last), 2);
    MPI_Session_finalize(&session);
}
