// While one thread is in an error handler, another can call MPI.
// ranks: 1
// cflags: -pthread
#include <pthread.h>

#include "../check.h"

static int size;

static void *ask_size(void *unused) {
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return unused;
}

static void handler(MPI_Comm *comm, int *code, ...) {
    CHECK(*comm == MPI_COMM_WORLD && check_class_of(*code) == MPI_ERR_TAG);
    pthread_t thread;
    pthread_create(&thread, NULL, ask_size, NULL);
    pthread_join(thread, NULL);
}

int main(void) {
    int provided;
    MPI_Errhandler errhandler;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_create_errhandler(handler, &errhandler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, errhandler);
    CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, 0, -1, MPI_COMM_WORLD), MPI_ERR_TAG);
    CHECK_EQ(size, 1);
    MPI_Finalize();
}
