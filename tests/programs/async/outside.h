// Staying outside MPI until another rank says so. With no progress thread, these tests never end.
#ifndef OUTSIDE_H
#define OUTSIDE_H

#include "../check.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LONG = 1 << 18 };

static MPI_Comm comm;
static MPI_Session session = MPI_SESSION_NULL;
static int rank, size, job, scene;

// The variable LEVEL names a thread level, or is "session".
static inline int start(void) {
    const char *name = getenv("LEVEL") ? getenv("LEVEL") : "single";
    int level = !strcmp(name, "multiple")   ? MPI_THREAD_MULTIPLE
                : !strcmp(name, "funneled") ? MPI_THREAD_FUNNELED
                                            : MPI_THREAD_SINGLE;
    if (!strcmp(name, "session")) {
        MPI_Group group;
        // The thread ends with the last session, and must start again with the next.
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Session_finalize(&session);
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Group_free(&group);
    } else {
        int provided, queried;
        MPI_Init_thread(NULL, NULL, level, &provided);
        MPI_Query_thread(&queried);
        CHECK(provided == level && queried == level);
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    job = getpid();
    MPI_Bcast(&job, 1, MPI_INT, 0, comm);
    return level;
}

static inline void finish(void) {
    MPI_Comm_free(&comm);
    if (session != MPI_SESSION_NULL)
        MPI_Session_finalize(&session);
    else
        MPI_Finalize();
}

static inline const char *flag_of(int owner) {
    static char name[64];
    snprintf(name, sizeof name, "flag-%d-%d-%d", job, scene, owner);
    return name;
}

// Each rank has one flag in each scene.
static inline void next_scene(void) {
    MPI_Barrier(comm);
    scene++;
}

static inline void raise_flag(void) { CHECK_EQ(close(creat(flag_of(rank), 0600)), 0); }

static inline void await_flag(int owner) {
    while (access(flag_of(owner), F_OK) != 0) usleep(500);
}

#endif
