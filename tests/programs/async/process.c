// The progress thread sleeps when idle, takes no signal, survives fork, and ends with MPI.
// ranks: 2
// flags: --mca mpi_async_progress 1 -x LEVEL=single
// flags: --mca mpi_async_progress 1 -x LEVEL=session
#include "outside.h"
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>

// How often it has gone to sleep; or -1 if there is no such thread, or -2 if it is awake.
static long sleeps_of_thread(void) {
    glob_t tasks;
    long sleeps = -1;
    CHECK_EQ(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char text[4096] = "";
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        if (!file) continue;
        if (fread(text, 1, sizeof text - 1, file) > 0 && strstr(text, "glassmpi-async"))
            sleeps = strstr(text, "(sleeping)") ? atol(strchr(strstr(text, "\nvoluntary"), ':') + 1) : -2;
        fclose(file);
    }
    globfree(&tasks);
    return sleeps;
}

// A thread that spins, or wakes by a timer, never gets through this.
static void falls_asleep(void) {
    for (long before = -1, now; (now = sleeps_of_thread()) < 0 || now != before; before = now)
        usleep(50000);
}

// If the thread took the signal, the process would die of it.
static void leaves_signals_alone(void) {
    sigset_t set;
    int got;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    CHECK(sigwait(&set, &got) == 0 && got == SIGUSR1);
}

// Rank 1 keeps rank 0's thread at work. A child that found the lock held would hang.
static void forks_beside_traffic(void) {
    static int exposed[LONG], data[LONG];
    MPI_Win win;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, comm, &win);
    next_scene();
    for (int i = 0, status; rank == 0 && i < 10; i++) {
        await_flag(1);
        pid_t child = fork();
        if (child == 0) {
            MPI_Type_size(MPI_INT, &status);
            exit(status);
        }
        CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == sizeof(int));
    }
    if (rank == 0) raise_flag();
    while (access(flag_of(0), F_OK) != 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        MPI_Accumulate(data, LONG, MPI_INT, 0, 0, LONG, MPI_INT, MPI_SUM, win);
        MPI_Win_unlock(0, win);
        raise_flag();
    }
    MPI_Win_free(&win);
}

int main(void) {
    start();
    forks_beside_traffic();
    falls_asleep();
    leaves_signals_alone();
    finish();
    while (sleeps_of_thread() != -1) usleep(500);
    return 0;
}
