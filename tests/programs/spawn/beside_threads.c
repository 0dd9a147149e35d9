// While one thread waits for a child that is slow to start, another uses the launcher and talks to a
// rank that is new to it. The child starts only after that.
// ranks: 3
#include "../comm/world.h"
#include <pthread.h>
#include <unistd.h>

static void *spawn(void *program) {
    MPI_Comm child;
    MPI_Comm_spawn(program, (char *[]){"child", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &child,
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&child);
    return NULL;
}

static void await_file(const char *name) {
    while (remove(name) != 0)
        usleep(1000);
}

int main(int argc, char **argv) {
    int level, word = 0;
    if (argc > 1) {
        fclose(fopen("spawned", "w"));
        await_file("go");
    }
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        MPI_Comm_disconnect(&parent);
    } else if (rank_in(MPI_COMM_WORLD) == 1) {
        pthread_t thread;
        pthread_create(&thread, NULL, spawn, argv[0]);
        await_file("spawned");
        char port[MPI_MAX_PORT_NAME];
        MPI_Publish_name("service", MPI_INFO_NULL, "x");
        MPI_Lookup_name("service", MPI_INFO_NULL, port);
        CHECK_EQ(port[0], 'x');
        MPI_Unpublish_name("service", MPI_INFO_NULL, port);
        MPI_Ssend(&word, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
        fclose(fopen("go", "w"));
        pthread_join(thread, NULL);
    } else if (rank_in(MPI_COMM_WORLD) == 2) {
        MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}
