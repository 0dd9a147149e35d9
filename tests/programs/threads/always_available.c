// Any thread may work on info objects and error handlers, even at MPI_THREAD_FUNNELED.
// ranks: 1
// cflags: -pthread
#include <pthread.h>
#include <stdatomic.h>

#include "../check.h"

enum { ROUNDS = 5000 };
static MPI_Errhandler copies[ROUNDS];
static atomic_int is_done;

static void ignore(MPI_Comm *comm, int *code, ...) { (void)comm, (void)code; }

static void *make_and_free(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Info info;
        int keys;
        MPI_Info_create(&info);
        MPI_Info_set(info, "colour", "green");
        MPI_Info_get_nkeys(info, &keys);
        CHECK_EQ(keys, 1);
        MPI_Info_free(&info);
        MPI_Errhandler_free(&copies[i]);
    }
    is_done = 1;
    return unused;
}

int main(void) {
    int provided;
    MPI_Info hints;
    MPI_Errhandler handler, found;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "mpi_assert_no_any_tag", "true");
    MPI_Comm_create_errhandler(ignore, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (int i = 0; i < ROUNDS; i++)
        MPI_Comm_get_errhandler(MPI_COMM_WORLD, &copies[i]);

    pthread_t thread;
    pthread_create(&thread, NULL, make_and_free, NULL);
    while (!is_done) {
        CHECK_EQ(MPI_Comm_set_info(MPI_COMM_WORLD, hints), MPI_SUCCESS);
        CHECK_EQ(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_SUCCESS);
    }
    pthread_join(thread, NULL);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &found);
    CHECK_EQ(found, handler);
    MPI_Finalize();
}
