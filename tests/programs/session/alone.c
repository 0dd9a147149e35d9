// Sessions work with no MPI_Init, one after another, and the program may end with one in atexit.
// ranks: 1 3
#include "../comm/world.h"

static MPI_Session last;
static int failures;

static void count_failure(MPI_Session *session, int *code, ...) {
    (void)session, (void)code;
    failures++;
}

static MPI_Comm comm_of(MPI_Session session, const char *pset) {
    MPI_Group group, same;
    MPI_Comm comm, copy;
    MPI_Group_from_session_pset(session, pset, &group);
    MPI_Group_union(MPI_GROUP_EMPTY, group, &same);
    MPI_Comm_create_from_group(same, "test", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Group_free(&same);
    return copy;
}

static void process_sets(MPI_Session session) {
    char name[MPI_MAX_PSET_NAME_LEN];
    int sets, len = 0;
    MPI_Info info;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets);
    CHECK_EQ(sets, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &len, NULL);
    CHECK_EQ(len, sizeof "mpi://WORLD");
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &len, name);
    MPI_Session_get_pset_info(session, name, &info);
    CHECK(has_hint(info, "mpi_size", getenv("PMI_SIZE")));
    MPI_Info_free(&info);
    MPI_Comm world = comm_of(session, name), self = comm_of(session, "mpi://self");
    CHECK(sum_over(world, 1) == atoi(getenv("PMI_SIZE")) && size_of(self) == 1);
    MPI_Comm_disconnect(&world);
    MPI_Comm_free(&self);
}

// A communicator draws on the buffer of the session that it descends from.
static void buffers(MPI_Session session) {
    static char buffer[MPI_BSEND_OVERHEAD + sizeof(int)];
    MPI_Comm self = comm_of(session, "mpi://SELF");
    MPI_Request flush;
    MPI_Count wide;
    void *address;
    int value = 7, size;
    CHECK_CLASS(MPI_Bsend(&value, 1, MPI_INT, 0, 0, self), MPI_ERR_BUFFER);
    MPI_Session_attach_buffer(session, buffer, sizeof buffer);
    CHECK_EQ(MPI_Bsend(&value, 1, MPI_INT, 0, 0, self), MPI_SUCCESS);
    MPI_Session_iflush_buffer(session, &flush);
    MPI_Recv(&size, 1, MPI_INT, 0, 0, self, MPI_STATUS_IGNORE);
    CHECK_EQ(size, value);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer(session, &address, &size);
    CHECK(address == buffer && size == sizeof buffer);
    MPI_Session_attach_buffer_c(session, buffer, 600);
    MPI_Session_detach_buffer_c(session, &address, &wide);
    CHECK_EQ(wide, 600);
    MPI_Comm_free(&self);
}

static void errors(MPI_Session session) {
    MPI_Errhandler handler, found;
    MPI_Group group;
    int len = 0;
    MPI_Session_create_errhandler(count_failure, &handler);
    MPI_Session_set_errhandler(session, handler);
    MPI_Session_get_errhandler(session, &found);
    CHECK_EQ(found, handler);
    failures = 0;
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK_CLASS(MPI_Group_from_session_pset(session, "mpi://MOON", &group), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &len, NULL), MPI_ERR_ARG);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    CHECK_CLASS(MPI_Group_size(group, NULL), MPI_ERR_ARG);
    CHECK_EQ(failures, 4);
}

static void end_last(void) {
    CHECK_EQ(MPI_Session_finalize(&last), MPI_SUCCESS);
}

int main(void) {
    MPI_Session session;
    MPI_Info info, used;
    int initialized, level;
    atexit(end_last);
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    CHECK_CLASS(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
    for (int round = 0; round < 3; round++) {
        MPI_Session_init(round ? info : MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
        MPI_Session_get_info(session, &used);
        CHECK(has_hint(used, "thread_level", round ? "MPI_THREAD_FUNNELED" : "MPI_THREAD_MULTIPLE"));
        CHECK_EQ(MPI_Session_fromint(MPI_Session_toint(session)), session);
        MPI_Query_thread(&level);
        CHECK_EQ(level, MPI_THREAD_MULTIPLE);
        process_sets(session);
        buffers(session);
        errors(session);
        MPI_Session_finalize(&session);
        CHECK_EQ(session, MPI_SESSION_NULL);
    }
    MPI_Initialized(&initialized);
    CHECK(!initialized);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &last);
}
