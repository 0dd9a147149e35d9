// Threads make collective calls on files of their own, and share one file's pointer.
// ranks: 2
// cflags: -pthread
#include <pthread.h>

#include "files.h"

enum { THREADS = 3, ROUNDS = 20, LEN = 8 };
static MPI_File files[THREADS], log_file;

static void *work(void *own) {
    MPI_File file = *(MPI_File *)own;
    view_every(file, size, rank);
    for (int round = 0; round < ROUNDS; round++) {
        int data[LEN], back[LEN];
        for (int i = 0; i < LEN; i++) data[i] = MPI_File_toint(file) + round * i + rank;
        OK(MPI_File_write_all(file, data, LEN, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_read_at_all(file, round * LEN, back, LEN, MPI_INT, MPI_STATUS_IGNORE));
        CHECK(memcmp(data, back, sizeof data) == 0);
        OK(MPI_File_write_shared(log_file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    char marks[2 * THREADS * ROUNDS];
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    log_file = open_as(FRESH);
    for (int i = 0; i < THREADS; i++)
        OK(MPI_File_open(WORLD, (char[]){'a' + i, 0}, FRESH, MPI_INFO_NULL, &files[i]));
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &files[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) OK(MPI_File_close(&files[i]));
    read_plainly(marks, sizeof marks);
    CHECK(memchr(marks, 0, sizeof marks) == NULL);
    OK(MPI_File_close(&log_file));
    MPI_Finalize();
}
