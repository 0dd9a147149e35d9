// Rank 0 loops on a call that succeeds at once, until rank 1 has had a synchronous send, a window
// that needs messages and a shared file pointer served by it.
// ranks: 2
#include "../comm/world.h"
#include <unistd.h>

enum { PUT, GET, ACCUMULATE, FLUSH, SYNC, LOCK, LOCK_ALL, NO_TARGETS, POSITION, WRITE, CALLS };

static void call(int which, MPI_Win own, MPI_File file) {
    static int word;
    MPI_Offset position;
    switch (which) {
    case PUT: MPI_Put(&word, 1, MPI_INT, 0, 0, 1, MPI_INT, own); break;
    case GET: MPI_Get(&word, 1, MPI_INT, 0, 0, 1, MPI_INT, own); break;
    case ACCUMULATE: MPI_Accumulate(&word, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, own); break;
    case FLUSH: MPI_Win_flush_local(0, own); break;
    case SYNC: MPI_Win_sync(own); break;
    case LOCK: MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, own); break;
    case LOCK_ALL: MPI_Win_unlock_all(own), MPI_Win_lock_all(0, own); break;
    case NO_TARGETS: MPI_Win_start(MPI_GROUP_EMPTY, 0, own), MPI_Win_complete(own); break;
    case POSITION: MPI_File_get_position_shared(file, &position); break;
    case WRITE: MPI_File_write_shared(file, &word, 0, MPI_INT, MPI_STATUS_IGNORE); break;
    }
}

int main(void) {
    int *base, word = 0, exposed = 0;
    MPI_Win own, both;
    MPI_File file;
    MPI_Init(NULL, NULL);
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_SELF, &base, &own);
    MPI_Win_create(&exposed, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &both);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    for (int which = 0; which < CALLS; which++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank_in(MPI_COMM_WORLD) == 0) {
            MPI_Request request;
            MPI_Irecv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
            if (which != NO_TARGETS)
                MPI_Win_lock_all(0, own);
            while (remove("served") != 0)
                call(which, own, file);
            if (which != NO_TARGETS)
                MPI_Win_unlock_all(own);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            CHECK_EQ(word, which);
        } else {
            MPI_Ssend(&which, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, both);
            MPI_Accumulate(&(int){1}, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, both);
            MPI_Win_unlock(0, both);
            MPI_File_write_shared(file, &which, 1, MPI_INT, MPI_STATUS_IGNORE);
            fclose(fopen("served", "w"));
        }
    }
    MPI_File_close(&file);
    MPI_Win_free(&both);
    MPI_Win_free(&own);
    CHECK_EQ(exposed, rank_in(MPI_COMM_WORLD) == 0 ? CALLS : 0);
    MPI_Finalize();
}
