// A seed gives a random, legal MPI program, which checks every word that it sends or receives.
//
// The program is a list of steps that all ranks take in the same order, so it cannot deadlock. Each
// step uses one of a few communicators, and may leave operations in flight. Meanwhile one rank is
// late, a timer's signal interrupts system calls, and handles are freed as early as is allowed.
//
// The first argument, or else the variable SEEDS, chooses the seeds: `7`, or `1-500`.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

// Each of these builds on those above it.
#include "state.h"
#include "buffers.h"
#include "pending.h"
#include "messages.h"
#include "collectives.h"
#include "reductions.h"
#include "communicators.h"
#include "windows.h"
#include "files.h"

#define QUICK_SEEDS "1-3"
enum { STEPS = 50, COMMS = 4, MOST_THREADS = 4, TIMER_MICROSECONDS = 700 };

#define STEP(function) {#function, function}
// A kind that is listed twice is drawn twice as often.
static const struct {
    const char *name;
    void (*take)(struct comm *);
} KINDS[] = {
    STEP(messages_in_order), STEP(messages_in_order), STEP(messages_in_order),
    STEP(messages_at_once),  STEP(ring),              STEP(barrier),
    STEP(move_blocks),       STEP(move_blocks),       STEP(move_blocks),
    STEP(move_blocks),       STEP(reduce),            STEP(reduce),
    STEP(reduce),            STEP(round_alike),       STEP(one_sided),
    STEP(file_access),       STEP(many_collectives),  STEP(exchange_with_neighbors),
};

static MPI_Comm worlds[MOST_THREADS];

// The old communicator goes whatever is still in flight on it.
static void replace(struct comm *old, const struct comm *parent) {
    struct comm new = parent->handle == MPI_COMM_NULL ? *parent : derive(parent);
    if (old->handle != MPI_COMM_NULL)
        MPI_Comm_free(&old->handle);
    *old = new;
}

static void *run_program(void *number) {
    thread = (intptr_t)number;
    uint64_t program = hash(seed, thread);
    struct comm comms[COMMS] = {{worlds[thread], world_rank, world_size, {0}}};
    for (int i = 0; i < world_size; i++)
        comms[0].world_ranks[i] = i;
    for (int i = 1; i < COMMS; i++)
        comms[i].handle = MPI_COMM_NULL;
    for (step = 1; step <= STEPS; step++) {
        all = hash(program, step);
        own = hash(all, 1 + world_rank);
        doing = "completing";
        make_room();
        be_late();
        struct comm *comm = &comms[step < COMMS || one_in(&all, 3) ? 0 : below(&all, COMMS)];
        int kind = below(&all, sizeof KINDS / sizeof *KINDS);
        if (step < COMMS || one_in(&all, 8)) {
            doing = "replace";
            replace(&comms[step < COMMS ? step : 1 + below(&all, COMMS - 1)], comm);
        } else if (comm->handle != MPI_COMM_NULL) {
            doing = KINDS[kind].name;
            KINDS[kind].take(comm);
        }
    }
    doing = "ending";
    for (int i = 1; i < COMMS; i++)
        if (comms[i].handle != MPI_COMM_NULL)
            MPI_Comm_free(&comms[i].handle);
    while (pending > 0)
        complete_some();
    MPI_Barrier(worlds[thread]);
    while (freed > 0)
        retire(freed_sends[--freed]);
    return NULL;
}

static atomic_int is_over;

// These calls are safe from any thread, at any level.
static void *intrude(void *unused) {
    doing = "intruding";
    while (!is_over) {
        int flag, class, length = 8;
        char text[MPI_MAX_ERROR_STRING];
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "key", "value");
        MPI_Info_get_string(info, "key", &length, text, &flag);
        MPI_Info_free(&info);
        CHECK(flag && !strcmp(text, "value"));
        MPI_Error_class(MPI_ERR_TAG, &class);
        CHECK_EQ(class, MPI_ERR_TAG);
        MPI_Is_thread_main(&flag);
        CHECK(!flag);
        MPI_Initialized(&flag);
        CHECK(flag);
        sleep_for(2000);
    }
    return unused;
}

static void on_timer(int signal) { (void)signal; }

static int run_seeds(int argc, char **argv, const char *name, int level, int threads) {
    const char *seeds = argc > 1 ? argv[1] : getenv("SEEDS") ? getenv("SEEDS") : QUICK_SEEDS;
    unsigned long last;
    int numbers = sscanf(seeds, "%lu-%lu", &seed, &last), provided, detached_size;
    check_that(numbers > 0, __FILE__, __LINE__, "seeds are given as 7 or 1-500, not as %s", seeds);
    if (numbers == 1)
        last = seed;
    // No SA_RESTART, so a system call that is waiting fails with EINTR.
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer}, NULL);
    struct timeval period = {0, TIMER_MICROSECONDS};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);

    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    CHECK(provided >= level && world_size <= MOST_RANKS && threads <= MOST_THREADS);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    worlds[0] = MPI_COMM_WORLD;
    for (int i = 1; i < threads; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &worlds[i]);
    pthread_t intruder, others[MOST_THREADS];
    pthread_create(&intruder, NULL, intrude, NULL);

    for (; seed <= last; seed++) {
        // Said first, because a crash or a hang would leave no chance to.
        if (world_rank == 0)
            fprintf(stderr, "seed %lu: SEEDS=%lu cargo test -p glassmpi --test programs -- random/%s\n",
                    seed, seed, name);
        for (intptr_t i = 1; i < threads; i++)
            pthread_create(&others[i], NULL, run_program, (void *)i);
        run_program(0);
        for (int i = 1; i < threads; i++)
            pthread_join(others[i], NULL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    is_over = 1;
    pthread_join(intruder, NULL);
    void *detached;
    MPI_Buffer_detach(&detached, &detached_size);
    for (int i = 1; i < threads; i++)
        MPI_Comm_free(&worlds[i]);
    return MPI_Finalize();
}
