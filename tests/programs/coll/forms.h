// Makes a collective call in whichever of its six forms is being tested, on any kind of group.
#ifndef FORMS_H
#define FORMS_H

#include <string.h>

#include "../check.h"

enum { BLOCKING, NONBLOCKING, PERSISTENT, STYLES };
enum { MAX_RANKS = 8, LONGEST = 3000, ROOM = MAX_RANKS * (LONGEST + 2), UNTOUCHED = -1 };

static int style, is_wide;
static MPI_Comm comm;
static MPI_Request request;
// `me` is a rank of the local group. Blocks go to and come from the `partners`.
static int me, local_size, partners, is_inter;
// Tells the two groups of an intercommunicator apart. On any other, both are 0.
static int side, other_side;
int out[ROOM], in[ROOM];

static inline int finish(int code) {
    if (code != MPI_SUCCESS || style == BLOCKING)
        return code;
    if (style == PERSISTENT)
        MPI_Start(&request);
    code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (style == PERSISTENT)
        MPI_Request_free(&request);
    return code;
}

#define IN_STYLE(blocking, nonblocking, persistent, ...)                                           \
    finish(style == BLOCKING      ? blocking(__VA_ARGS__)                                          \
           : style == NONBLOCKING ? nonblocking(__VA_ARGS__, &request)                             \
                                  : persistent(__VA_ARGS__, MPI_INFO_NULL, &request))

// CALL(Bcast, Ibcast, ...) is MPI_Bcast(..., comm) or one of its five other forms.
#define CALL(name, iname, ...)                                                                     \
    (is_wide ? IN_STYLE(MPI_##name##_c, MPI_##iname##_c, MPI_##name##_init_c, __VA_ARGS__, comm)   \
             : IN_STYLE(MPI_##name, MPI_##iname, MPI_##name##_init, __VA_ARGS__, comm))

// The blocks of a v or w form, in both widths.
struct blocks {
    int counts[MAX_RANKS], displs[MAX_RANKS], bytes[MAX_RANKS];
    MPI_Count wide_counts[MAX_RANKS];
    MPI_Aint wide_displs[MAX_RANKS], wide_bytes[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
};
#define ARRAY(blocks, field) (is_wide ? (void *)(blocks).wide_##field : (void *)(blocks).field)
#define V(blocks) ARRAY(blocks, counts), ARRAY(blocks, displs), MPI_INT
#define W(blocks) ARRAY(blocks, counts), ARRAY(blocks, bytes), (blocks).types

// Blocks of `count` ints, end to end.
static inline struct blocks even(int count) {
    struct blocks blocks;
    for (int i = 0; i < MAX_RANKS; i++) {
        blocks.wide_counts[i] = blocks.counts[i] = count;
        blocks.wide_displs[i] = blocks.displs[i] = i * count;
        blocks.wide_bytes[i] = blocks.bytes[i] = i * count * (int)sizeof(int);
        blocks.types[i] = MPI_INT;
    }
    return blocks;
}

static inline int uneven_count(int count, int key) { return count * (key % 3) / 2; }

// Blocks in reverse order with gaps between. Block i has `uneven_count(count, key + i)` ints.
static inline struct blocks uneven(int count, int key) {
    struct blocks blocks = even(0);
    for (int i = 0; i < MAX_RANKS; i++) {
        blocks.wide_counts[i] = blocks.counts[i] = uneven_count(count, key + i);
        blocks.wide_displs[i] = blocks.displs[i] = (MAX_RANKS - 1 - i) * (count + 1);
        blocks.wide_bytes[i] = blocks.bytes[i] = blocks.displs[i] * (int)sizeof(int);
    }
    return blocks;
}

// The first int that a rank of one side has for another rank. The rest count up from it.
static inline int first(int of_side, int from, int to) {
    return ((of_side * MAX_RANKS + from) * MAX_RANKS + to) * 4096;
}

static inline void fill(int *block, int count, int start) {
    for (int i = 0; i < count; i++)
        block[i] = start + i;
}

// Enough of `in` for blocks of up to `count` ints, and what should come to be there.
static int expected[ROOM], watched;

static inline void clear(int count) {
    watched = MAX_RANKS * (count + 1) + 1;
    memset(in, UNTOUCHED, watched * sizeof(int));
    memset(expected, UNTOUCHED, watched * sizeof(int));
}

#define CHECK_RESULT()                                                                             \
    check_that(!memcmp(in, expected, watched * sizeof(int)), __FILE__, __LINE__,                   \
               "wrong result: style %d, wide %d, inter %d", style, is_wide, is_inter)

static inline void use(MPI_Comm chosen) {
    comm = chosen;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &local_size);
    MPI_Comm_test_inter(comm, &is_inter);
    partners = local_size;
    if (is_inter)
        MPI_Comm_remote_size(comm, &partners);
}

static inline void in_every_form(void (*test)(void)) {
    for (is_wide = 0; is_wide < 2; is_wide++)
        for (style = 0; style < STYLES; style++)
            test();
}

// Runs a test on the world, and then between its first third and the rest.
static inline void on_both_kinds(void (*test)(void)) {
    use(MPI_COMM_WORLD);
    in_every_form(test);
    int divide = (local_size + 2) / 3;
    if (divide == local_size)
        return;
    MPI_Comm half, inter;
    side = me >= divide, other_side = !side;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, side ? 0 : divide, 0, &inter);
    use(inter);
    in_every_form(test);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

// Who the root is, and what this rank does about it.
struct root {
    int rank, argument, is_me, has_block;
};

// The root is the last rank, of side 1 if there are two.
static inline struct root last_rank(void) {
    if (!is_inter || side == 0)
        return (struct root){partners - 1, partners - 1, !is_inter && me == partners - 1, 1};
    int is_me = me == local_size - 1;
    return (struct root){local_size - 1, is_me ? MPI_ROOT : MPI_PROC_NULL, is_me, 0};
}

// Runs a test on no data, a little and a lot; apart, and where the standard allows, in place.
static inline void in_every_size(void (*test)(int count, int in_place)) {
    const int counts[] = {0, 2, LONGEST};
    for (int i = 0; i < 3; i++)
        for (int in_place = 0; in_place <= !is_inter; in_place++)
            test(counts[i], in_place);
}

#endif
