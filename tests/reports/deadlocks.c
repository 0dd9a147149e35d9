// Jobs that can never finish, and jobs that only look so for a while.
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenes.h"

// Much longer than a verdict takes.
static void dawdle(void) { usleep(1800000); }

static void receive_from(int source, int tag, MPI_Comm comm) {
    MPI_Recv(&number, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE); // the receive
}

static void send_to(int dest) { MPI_Send(&number, 1, MPI_INT, dest, 0, WORLD); }

static void all_send(void) {
    printf("unfinished line");
    MPI_Send(large, LARGE, MPI_INT, next, 5, WORLD); // the large send
}

static void all_receive(void) { receive_from(next, 0, WORLD); }

static void wrong_tag(void) { rank == 0 ? send_to(1) : receive_from(0, 7, WORLD); }

static void wrong_comm(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "copy");
    rank == 0 ? send_to(1) : receive_from(0, 0, copy);
}

static void wrong_collective(void) {
    if (rank == 0) MPI_Barrier(WORLD);
    if (rank != 0) MPI_Bcast(&number, 1, MPI_INT, 0, WORLD);
}

static void wrong_root(void) { MPI_Bcast(&number, 1, MPI_INT, next, WORLD); }

static void skipped_barrier(void) {
    // By now the barrier goes through shared memory, if it can.
    for (int round = 0; round < 200; round++) MPI_Barrier(WORLD);
    if (rank != 1) MPI_Barrier(WORLD);
}

static void wait_for_all(void) {
    MPI_Request requests[3];
    MPI_Irecv(&number, 1, MPI_INT, next, 1, WORLD, &requests[0]);
    MPI_Issend(large, 1, MPI_INT, next, 2, WORLD, &requests[1]);
    MPI_Ibarrier(WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void probe_anyone(void) {
    if (rank == 0) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

// Rank 0 has been stalled before it goes away, so the launcher holds stale news of it.
static void stale_news(void) {
    if (rank == 1) usleep(800000);
    for (int round = 0; round < 200; round++) MPI_Barrier(WORLD);
    if (rank == 0) dawdle();
    MPI_Barrier(WORLD);
}

static void polling(void) {
    int found = 0;
    for (double end = MPI_Wtime() + 1.8; rank == 0 && MPI_Wtime() < end; usleep(1000))
        MPI_Iprobe(1, 0, WORLD, &found, MPI_STATUS_IGNORE);
    rank == 0 ? send_to(1) : receive_from(0, 0, WORLD);
}

static void *send_late(void *unused) {
    dawdle();
    send_to(next);
    return unused;
}

static void *sleep_on(void *unused) {
    pause();
    return unused;
}

static void other_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, send_late, NULL);
    all_receive();
    pthread_join(thread, NULL);
}

static void idle_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, sleep_on, NULL);
    all_receive();
}

// Rank 1 says that it has stalled, and is then stopped. Its message stays in flight meanwhile.
static void stopped_receiver(void) {
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 1, WORLD);
    if (rank == 1) {
        receive_from(0, 0, WORLD);
        return;
    }
    usleep(700000);
    kill(pid, SIGSTOP);
    if (fork() == 0) {
        dawdle();
        _exit(kill(pid, SIGCONT));
    }
    MPI_Ssend(&number, 1, MPI_INT, 1, 0, WORLD);
    wait(NULL);
}

static void accept_times_out(void) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm client;
    MPI_Info info;
    if (rank == 0) {
        MPI_Info_create(&info);
        MPI_Info_set(info, "timeout", "1.8");
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        MPI_Comm_accept(port, info, 0, MPI_COMM_SELF, &client);
    }
}

// Its memory is shared if the transport allows.
static MPI_Win new_window(void) {
    MPI_Win win;
    int *base;
    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, WORLD, &base, &win);
    return win;
}

static void skipped_fence(void) {
    MPI_Win win = new_window();
    rank == 0 ? (void)MPI_Win_fence(0, win) : receive_from(0, 0, WORLD);
}

static void never_posted(void) {
    MPI_Win win = new_window();
    MPI_Group world, other;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &next, &other);
    if (rank == 0) MPI_Win_post(other, 0, win), MPI_Win_wait(win);
    if (rank == 1) MPI_Win_start(other, 0, win), MPI_Win_complete(win), MPI_Win_start(other, 0, win);
}

static void crossed_locks(void) {
    MPI_Win win = new_window();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
}

static void slow_unlock(void) {
    MPI_Win win = new_window();
    if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    MPI_Barrier(WORLD);
    rank == 0 ? dawdle() : (void)MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Win_unlock(1, win);
    MPI_Win_free(&win);
}

static char *program;

static void slow_child(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        char *arguments[] = {"slow_child", NULL};
        MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
    } else {
        dawdle();
    }
    MPI_Barrier(other);
}

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(all_send),     SCENE(all_receive),      SCENE(wrong_tag),
        SCENE(wrong_comm),   SCENE(wrong_collective), SCENE(wrong_root),
        SCENE(wait_for_all), SCENE(skipped_barrier),  SCENE(probe_anyone),
        SCENE(idle_thread),  SCENE(stale_news),       SCENE(polling),
        SCENE(other_thread), SCENE(stopped_receiver), SCENE(accept_times_out),
        SCENE(slow_child),   SCENE(skipped_fence),    SCENE(never_posted),
        SCENE(slow_unlock),  SCENE(crossed_locks),    {0},
    };
    program = argv[0];
    return play(argc, argv, scenes);
}
