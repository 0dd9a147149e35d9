// Each call that ends a communicator, a file, a session or the world finishes the transfers that the
// program cannot wait for, and no others. Afterwards a rank reuses its buffers and stays out of MPI.
// ranks: 2
#include "../comm/world.h"
#include <string.h>
#include <unistd.h>

enum { LARGE = 1 << 20 };
enum { FREED, PERSISTENT, EXCHANGE, BUFFERED, SHORT, KINDS };
static char out[LARGE], in[LARGE];
static int rank, rounds;

static MPI_Comm start_session(MPI_Session *session) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "endings", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

// Rank 0 sends to rank 1, and neither keeps a request. They take turns at being late.
static void transfer(MPI_Comm comm, int kind) {
    MPI_Request request = MPI_REQUEST_NULL;
    memset(out, ++rounds, LARGE);
    if (rank == rounds / KINDS % 2)
        usleep(20000);
    if (rank == 1)
        MPI_Irecv(in, LARGE, MPI_CHAR, 0, 0, comm, &request);
    else if (kind == PERSISTENT)
        MPI_Send_init(out, LARGE, MPI_CHAR, 1, 0, comm, &request), MPI_Start(&request);
    else if (kind == EXCHANGE)
        MPI_Isendrecv(out, LARGE, MPI_CHAR, 1, 0, in, 0, MPI_CHAR, MPI_PROC_NULL, 0, comm, &request);
    else if (kind == BUFFERED)
        MPI_Ibsend(out, LARGE, MPI_CHAR, 1, 0, comm, &request);
    else
        MPI_Isend(out, kind == SHORT ? 1 : LARGE, MPI_CHAR, 1, 0, comm, &request);
    MPI_Request_free(&request);
}

static void check_transfer(int kind) {
    memset(out, 0, LARGE);
    if (rank == 1) {
        CHECK_EQ(in[0], rounds);
        CHECK_EQ(in[kind == SHORT ? 0 : LARGE - 1], rounds);
        fclose(fopen("checked", "w"));
    }
    while (rank == 0 && remove("checked") != 0)
        usleep(1000);
}

int main(void) {
    MPI_Session session, bystander;
    MPI_Comm comm, other = start_session(&bystander);
    MPI_Request request;
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    // This one cannot finish until the very end.
    int word = 0;
    MPI_Irecv(&word, 1, MPI_INT, 1 - rank, 0, other, &request);
    MPI_Request_free(&request);

    for (int i = 0; i < 2 * KINDS; i++) {
        transfer(comm = start_session(&session), i % KINDS);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
        check_transfer(i % KINDS);
    }
    for (int i = 0; i < 2 * KINDS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        transfer(comm, i % KINDS);
        MPI_Comm_disconnect(&comm);
        check_transfer(i % KINDS);
    }

    MPI_File file;
    memset(out, 7, LARGE);
    MPI_File_open(other, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_iwrite_shared(file, out, LARGE, MPI_CHAR, &request);
    MPI_Request_free(&request);
    MPI_File_close(&file);
    FILE *data = fopen("data", "r");
    CHECK(fseek(data, 2 * LARGE - 1, SEEK_SET) == 0 && fgetc(data) == 7);
    fclose(data);
    MPI_Barrier(other);
    remove("data");

    // No message matches the first, and that must not hold MPI_Finalize up.
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    transfer(MPI_COMM_WORLD, FREED);
    MPI_Finalize();
    memset(out, 0, LARGE);
    CHECK(rank == 0 || (in[0] == rounds && in[LARGE - 1] == rounds));

    MPI_Send(&rounds, 1, MPI_INT, 1 - rank, 0, other);
    MPI_Comm_free(&other);
    MPI_Session_finalize(&bystander);
    CHECK_EQ(word, rounds);
}
