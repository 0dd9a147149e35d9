// Rank 1 ends the job from the awkward place that argv[1] names, while rank 0 waits in a barrier.
// It first leaves text unflushed in standard output and in the file `log`.
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_int is_ready, malloc_is_locked;

// A malloc whose lock is never released once `malloc_is_locked` is set.
void *__libc_malloc(size_t size);
void *malloc(size_t size) {
    while (malloc_is_locked)
        pause();
    return __libc_malloc(size);
}

static void give_up(int signal) {
    int rank;
    (void)signal;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Abort(MPI_COMM_WORLD, 41 + rank);
}

static void *give_up_when_ready(void *unused) {
    while (!is_ready)
        usleep(1000);
    give_up(0);
    return unused;
}

static void give_up_in_operator(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
    give_up(0);
}

static void stay_for_ever(int signal) {
    for (is_ready = signal;;)
        pause();
}

static void call_mpi_again(int signal) { MPI_Send(&signal, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); }

static const char *mistake;

// A handler that has, in effect, interrupted malloc.
static void make_a_mistake(int signal) {
    malloc_is_locked = 1;
    if (!strcmp(mistake, "raised"))
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
    if (!strcmp(mistake, "bad-key"))
        MPI_Info_set(MPI_INFO_ENV, NULL, "value");
    MPI_Send(&signal, strcmp(mistake, "bad-count") ? 1 : -1, MPI_INT, strcmp(mistake, "bad-rank") ? 0 : 9, 0,
             strcmp(mistake, "bad-handle") ? MPI_COMM_WORLD : MPI_COMM_NULL);
}

static void *keep_locked(void *stream) {
    flockfile(stream);
    stay_for_ever(1);
    return NULL;
}

static void start(void *(*function)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, argument);
}

static void lock_for_ever(FILE *stream) {
    for (start(keep_locked, stream); !is_ready;)
        usleep(1000);
}

// Runs `handler` in the middle of an MPI call.
static void fault_in_a_call(void (*handler)(int)) {
    int packed, position = 0;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, handler);
    MPI_Pack(page, 1, MPI_INT, &packed, sizeof packed, &position, MPI_COMM_WORLD);
}

// A stream with text that cannot be written, because its pipe is full or has no reader.
static void leave_text_in_a_pipe(int has_reader) {
    int ends[2];
    if (pipe2(ends, O_NONBLOCK) != 0)
        return;
    while (write(ends[1], "full", 4) > 0) {
    }
    fcntl(ends[1], F_SETFL, 0);
    if (!has_reader)
        close(ends[0]);
    fputs("stuck", fdopen(ends[1], "w"));
}

static void end_the_job(const char *scene) {
    int word = 0, other = 0;
    fputs("logged", fopen("log", "w"));
    fputs("printed", stdout);
    if (!strcmp(scene, "locked-input")) {
        lock_for_ever(stdin);
    } else if (!strcmp(scene, "locked-output")) {
        lock_for_ever(stdout);
    } else if (!strcmp(scene, "full-pipe") || !strcmp(scene, "broken-pipe")) {
        leave_text_in_a_pipe(scene[0] == 'f');
    } else if (!strcmp(scene, "locked-malloc")) {
        malloc_is_locked = 1;
        MPI_Abort(MPI_COMM_WORLD, 42);
    } else if (!strncmp(scene, "malloc-", 7)) {
        mistake = scene + 7;
        signal(SIGUSR1, make_a_mistake);
        raise(SIGUSR1);
    } else if (!strcmp(scene, "handler-in-a-call")) {
        fault_in_a_call(give_up);
    } else if (!strcmp(scene, "threads-beside-a-call")) {
        for (int i = 0; i < 4; i++)
            start(give_up_when_ready, NULL);
        fault_in_a_call(stay_for_ever);
    } else if (!strcmp(scene, "operator")) {
        MPI_Op op;
        MPI_Op_create(give_up_in_operator, 1, &op);
        MPI_Reduce_local(&word, &other, 1, MPI_INT, op);
    } else if (!strcmp(scene, "fatal-error")) {
        lock_for_ever(stdin);
        MPI_Send(&word, 1, MPI_INT, 0, -5, MPI_COMM_WORLD);
    } else if (!strcmp(scene, "reentry")) {
        fault_in_a_call(call_mpi_again);
    } else {
        return;
    }
    give_up(0);
}

int main(int argc, char **argv) {
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        end_the_job(argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
