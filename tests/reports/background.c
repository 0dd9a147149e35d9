// Scenes for the progress thread.
#define _GNU_SOURCE
#include "scenes.h"
#include <dirent.h>
#include <sched.h>
#include <sys/mman.h>

static MPI_Request request;

static void touch(const char *name) { fclose(fopen(name, "w")); }

static void await(const char *name) {
    while (access(name, F_OK) != 0) usleep(1000);
}

// Rank 0's thread answers the offer and takes the data, long before rank 0 waits.
static void overlap(void) {
    if (rank == 0) {
        MPI_Irecv(large, LARGE, MPI_INT, 1, 0, WORLD, &request);
        usleep(200000);
        MPI_Send(NULL, 0, MPI_INT, 1, 1, WORLD); // the late send
        await("sent");
        unlink("sent");
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(large, LARGE, MPI_INT, 0, 0, WORLD);
        touch("sent");
    }
}

static void unmapped_buffer(void) {
    if (rank == 0) {
        void *nowhere = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        MPI_Irecv(nowhere, 1, MPI_INT, 1, 0, WORLD, &request);
        touch("posted");
        for (;;) pause();
    }
    await("posted");
    MPI_Send(&number, 1, MPI_INT, 0, 0, WORLD);
}

// Rank 0 ends while its thread takes in a stream of messages.
static void end_in_traffic(void) {
    while (rank == 1) MPI_Send(large, 1000, MPI_INT, 0, 0, WORLD);
    MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void exits(void) { end_in_traffic(), exit(7); }

static void aborts(void) { end_in_traffic(), MPI_Abort(WORLD, 9); }

static void slow_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)count, (void)type;
    touch("summing");
    sleep(2);
    *(int *)inout += *(int *)in;
}

// Both ranks wait, with nothing in flight, while rank 0's thread is in the operator.
static void slow_operator(void) {
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    if (rank == 1) await("started");
    MPI_Ireduce(&rank, &number, 1, MPI_INT, op, 0, WORLD, &request);
    if (rank == 0) touch("started"), await("summing");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Op_free(&op);
}

// Once the thread has moved a message, it is where it will stay.
static void processors(void) {
    cpu_set_t own, its;
    overlap();
    sched_getaffinity(0, sizeof own, &own);
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; rank == 0 && (task = readdir(tasks));) {
        int id = atoi(task->d_name);
        if (id == 0 || id == getpid() || sched_getaffinity(id, sizeof its, &its) != 0) continue;
        CPU_AND(&its, &its, &own);
        puts(CPU_COUNT(&its) ? "with the rank" : "apart");
    }
    closedir(tasks);
}

int main(int argc, char **argv) {
    static const struct scene scenes[] = {
        SCENE(overlap), SCENE(unmapped_buffer), SCENE(exits), SCENE(aborts),
        SCENE(slow_operator), SCENE(processors), {0},
    };
    return play(argc, argv, scenes);
}
