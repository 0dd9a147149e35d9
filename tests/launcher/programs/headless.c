// A rank whose main thread exits before MPI_Init ("early") or once all is warm ("late").
// usage: headless early|late talk|fetch|deadlock
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { LARGE = 1 << 18 };

static pthread_t main_thread;
static sem_t may_exit;
static char **arguments;
static int rank, size, data[LARGE];

static void outlive_main_thread(const char *when) {
    if (strcmp(arguments[1], when) == 0) {
        sem_post(&may_exit);
        pthread_join(main_thread, NULL);
    }
}

// Each rank in turn is late, so the others sleep, and must be woken by a peer that is new to them.
static void talk(void) {
    MPI_Comm comm;
    MPI_Win win;
    int *cell, total = 0;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, comm, &cell, &win);
    *cell = 0;
    for (int turn = 0; turn < 4 * size; turn++) {
        int late = turn % size;
        usleep(rank == late ? 20000 : 0);
        data[LARGE - 1] = rank == late ? turn : -1;
        for (int peer = 0; rank == late && peer < size; peer++)
            if (peer != late)
                MPI_Send(data, LARGE, MPI_INT, peer, 0, comm);
        if (rank != late)
            MPI_Recv(data, LARGE, MPI_INT, late, 0, comm, MPI_STATUS_IGNORE);
        usleep(rank == late ? 20000 : 0);
        MPI_Allreduce(&data[LARGE - 1], &total, 1, MPI_INT, MPI_SUM, comm);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        usleep(rank == late ? 10000 : 0);
        MPI_Accumulate(&total, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Win_fence(0, win);
    if (rank == 0)
        printf("%d\n", *cell);
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
}

// The sender stays out of MPI until its message has been received.
static void fetch(void) {
    MPI_Request send;
    if (rank == 0) {
        data[LARGE - 1] = 7;
        MPI_Isend(data, LARGE, MPI_INT, 1, 0, WORLD, &send);
        while (unlink("received") != 0)
            usleep(1000);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(data, LARGE, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        printf("%d\n", data[LARGE - 1]);
        close(creat("received", 0600));
    }
}

static void *work(void *unused) {
    int provided;
    outlive_main_thread("early");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Barrier(WORLD);
    outlive_main_thread("late");
    if (strcmp(arguments[2], "talk") == 0)
        talk();
    else if (strcmp(arguments[2], "fetch") == 0)
        fetch();
    else
        MPI_Recv(data, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    exit(MPI_Finalize());
    return unused;
}

int main(int argc, char **argv) {
    pthread_t worker;
    if (argc != 3)
        return 2;
    arguments = argv;
    main_thread = pthread_self();
    sem_init(&may_exit, 0, 0);
    pthread_create(&worker, NULL, work, NULL);
    sem_wait(&may_exit);
    pthread_exit(NULL);
}
