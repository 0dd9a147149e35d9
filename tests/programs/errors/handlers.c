// Each error reaches the handler of its own communicator, and a handler outlives its handle.
// ranks: 1
#include "../check.h"

static int calls, last_code;
static MPI_Comm last_comm;

static void record(MPI_Comm *comm, int *code, ...) {
    calls++;
    last_comm = *comm;
    last_code = *code;
}

int main(void) {
    MPI_Errhandler made, got;
    MPI_Comm_create_errhandler(record, &made);
    MPI_Init(NULL, NULL);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK_EQ(got, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&got);
    CHECK_EQ(got, MPI_ERRHANDLER_NULL);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, made);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, made);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK_EQ(got, made);
    MPI_Errhandler stale = made;
    MPI_Errhandler_free(&made);
    MPI_Errhandler_free(&got);
    CHECK_EQ(calls, 0);

    int code = MPI_Comm_set_errhandler(MPI_COMM_WORLD, stale);
    CHECK_CLASS(code, MPI_ERR_ERRHANDLER);
    CHECK(calls == 1 && last_comm == MPI_COMM_WORLD && last_code == code);
    code = MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_NULL);
    CHECK(calls == 2 && last_comm == MPI_COMM_SELF && last_code == code);
    CHECK_EQ(MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_IO), MPI_SUCCESS);
    CHECK(calls == 3 && last_comm == MPI_COMM_WORLD && last_code == MPI_ERR_IO);

    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK_EQ(MPI_Comm_set_errhandler(MPI_COMM_SELF, got), MPI_SUCCESS);
    CHECK_EQ(MPI_Errhandler_free(&got), MPI_SUCCESS);
    MPI_Finalize();
}
