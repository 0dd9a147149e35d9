// A session may begin before MPI_Init, or only on some ranks, and may outlive MPI_Finalize.
// ranks: 1 3
#include "../comm/world.h"

int main(void) {
    MPI_Session outer, inner;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &outer);
    MPI_Group_from_session_pset(outer, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "outer", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);

    MPI_Init(NULL, NULL);
    int size = size_of(MPI_COMM_WORLD);
    CHECK_EQ(compare(comm, MPI_COMM_WORLD), MPI_CONGRUENT);
    if (rank_in(comm) == 0) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inner);
        MPI_Session_finalize(&inner);
    }
    MPI_Finalize();

    CHECK_EQ(sum_over(comm, 1), size);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&outer);
}
