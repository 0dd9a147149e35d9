// A thread's place in its random program, and the numbers that it draws.
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include "../check.h"

enum { MOST_RANKS = 64, TAGS_PER_STEP = 64 };

// A communicator, and what the test believes about it.
struct comm {
    MPI_Comm handle;
    int rank, size, world_ranks[MOST_RANKS];
};

static int world_rank, world_size;
static unsigned long seed;
static _Thread_local int thread, step;
static _Thread_local const char *doing = "starting";
// The ranks of a step draw the same numbers from `all`, and different ones from `own`.
static _Thread_local uint64_t all, own;

#define EXPECT(condition, format, ...)                                                             \
    check_that(!!(condition), __FILE__, __LINE__, "seed %lu, thread %d, step %d (%s): " format,    \
               seed, thread, step, doing, __VA_ARGS__)
#define EXPECT_EQ(left, right)                                                                     \
    EXPECT((left) == (right), "%s is %ld, not %ld", #left, (long)(left), (long)(right))

// The finalizer of SplitMix64, over two numbers.
static uint64_t hash(uint64_t a, uint64_t b) {
    uint64_t x = a + (b + 1) * 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

static uint64_t draw(uint64_t *stream) { return *stream = hash(*stream, 0); }
static int below(uint64_t *stream, int limit) { return draw(stream) % limit; }
static int one_in(uint64_t *stream, int odds) { return below(stream, odds) == 0; }

// A length of up to about 2^bits. Many lie near a power of two, as protocols' limits do.
static int draw_length(uint64_t *stream, int bits) {
    if (one_in(stream, 2))
        return below(stream, 12);
    int power = 1 << below(stream, bits + 1);
    int length = one_in(stream, 2) ? power - 12 + below(stream, 16) : below(stream, power);
    return length < 0 ? 0 : length;
}

// Tags differ between the steps of a seed, so a receive with a tag can match only one message.
static int tag_of(int index) { return step * TAGS_PER_STEP + index; }

static void sleep_for(long microseconds) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += microseconds * 1000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {}
}

// One rank is late for everything: now and then by enough for the others to fall asleep.
static void be_late(void) {
    if (world_rank == (int)(seed % world_size))
        sleep_for(one_in(&own, 20) ? 5000 : 100);
}
