// Every reduction and scan gives the bits of one fixed expression, worked out here in plain C:
// in every form, on every call, for every root, and on both sides of each cut-off.
// ranks: 9
// flags: --mca modex_simulated_hosts 1
// flags: --mca btl sm,tcp,self --mca modex_simulated_hosts 4
// timeout: 240
#include <math.h>
#include <string.h>

#include "../check.h"

enum { RANKS = 9, PERIOD = 23, LONGEST = 3 * 131072 + 3 };
enum { REDUCE, ALLREDUCE, SCATTER, SCATTER_BLOCK, SCAN, EXSCAN, OPERATIONS };
enum { SUM, MIN, MAX, COMMUTING, ORDERED, OPERATORS };

static MPI_Op ops[OPERATORS] = {MPI_SUM, MPI_MIN, MPI_MAX};
static MPI_Comm comm;
static int me, size, hosts[RANKS], calls;
static double in[LONGEST], out[LONGEST];

// What the operator makes of two values. The user's one is neither associative nor commutative.
static double apply(int op, double left, double right) {
    switch (op) {
    case SUM: return left + right;
    case MIN: return right < left ? right : left;
    case MAX: return right > left ? right : left;
    default: return left / 2 - right;
    }
}

static void user(void *left, void *right, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)right)[i] = apply(ORDERED, ((double *)left)[i], ((double *)right)[i]);
}

// Sums lose digits, and extremes meet NaNs and zeros of both signs. A vector repeats itself.
static double value(int op, int rank, int index) {
    unsigned noise = (unsigned)(rank * PERIOD + index + 1) * 2654435761u;
    noise = (noise ^ noise >> 15) * 2246822519u >> 8;
    const double ties[] = {0.0, -0.0, 0.0, -0.0, NAN, op == MIN ? 1 : -1};
    return op == MIN || op == MAX ? ties[noise % 6] : (noise % 2001 - 1000.0) / 7 * (1 << noise % 19);
}

// Neighbours pair off from the lowest until a power of two are left, and then all do.
static double tree(int op, const double *values, int count) {
    double level[RANKS];
    memcpy(level, values, count * sizeof(double));
    while (count > 1) {
        int left = 1;
        while (2 * left < count)
            left *= 2;
        int pairs = count - left;
        for (int i = 0; i < left; i++)
            level[i] = i < pairs ? apply(op, level[2 * i], level[2 * i + 1]) : level[pairs + i];
        count = left;
    }
    return level[0];
}

static double prefix(int op, const double *values, int count) {
    int lowest = 1;
    while (2 * lowest <= count)
        lowest *= 2;
    double total = tree(op, values, lowest);
    return lowest == count ? total : apply(op, total, prefix(op, values + lowest, count - lowest));
}

// Host by host, unless that would reorder the operands of an operator that does not commute.
static double two_levels(int op, const double *values, const int *host_of, int count) {
    double subtotals[RANKS], own[RANKS];
    int found = 0, runs = 0, is_seen[RANKS] = {0};
    for (int first = 0; first < count; first++) {
        runs += first == 0 || host_of[first] != host_of[first - 1];
        if (is_seen[host_of[first]]++)
            continue;
        int here = 0;
        for (int rank = first; rank < count; rank++)
            if (host_of[rank] == host_of[first])
                own[here++] = values[rank];
        subtotals[found++] = tree(op, own, here);
    }
    return op == ORDERED && runs > found ? tree(op, values, count) : tree(op, subtotals, found);
}

#define CALL(style, name, iname, ...)                                                              \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        if (style == 0)                                                                            \
            MPI_##name(__VA_ARGS__, comm);                                                         \
        else if (style == 1)                                                                       \
            MPI_##iname(__VA_ARGS__, comm, &request);                                              \
        else                                                                                       \
            MPI_##name##_init(__VA_ARGS__, comm, MPI_INFO_NULL, &request), MPI_Start(&request);    \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        if (style == 2)                                                                            \
            MPI_Request_free(&request);                                                            \
    } while (0)

// The root and MPI_IN_PLACE change from call to call.
static void check(int operation, int op, int count, int style) {
    int root = calls / 2 % size, shares[RANKS], first = 0, mine = count;
    int in_place = calls++ % 2 && (operation != REDUCE || me == root);
    if (operation == SCATTER || operation == SCATTER_BLOCK) {
        int even = (count + size - 1) / size;
        count = 0;
        for (int rank = 0; rank < size; count += shares[rank++]) {
            shares[rank] = operation == SCATTER ? even - 1 + rank % 3 : even;
            if (rank == me)
                first = count, mine = shares[rank];
        }
    }
    if ((operation == REDUCE && me != root) || (operation == EXSCAN && me == 0))
        mine = 0;

    double own[PERIOD], expected[PERIOD], values[RANKS];
    for (int i = 0; i < PERIOD; i++) {
        for (int rank = 0; rank < size; rank++)
            values[rank] = value(op, rank, i);
        own[i] = values[me];
        expected[i] = operation <= ALLREDUCE       ? two_levels(op, values, hosts, size)
                      : operation <= SCATTER_BLOCK ? tree(op, values, size)
                      : mine                       ? prefix(op, values, me + (operation == SCAN))
                                                   : 0;
    }
    for (int i = 0; i < count; i++)
        in[i] = own[i % PERIOD], out[i] = in_place ? in[i] : 1e300;

    const void *from = in_place ? MPI_IN_PLACE : in;
    if (operation == REDUCE)
        CALL(style, Reduce, Ireduce, from, out, count, MPI_DOUBLE, ops[op], root);
    else if (operation == ALLREDUCE)
        CALL(style, Allreduce, Iallreduce, from, out, count, MPI_DOUBLE, ops[op]);
    else if (operation == SCATTER)
        CALL(style, Reduce_scatter, Ireduce_scatter, from, out, shares, MPI_DOUBLE, ops[op]);
    else if (operation == SCATTER_BLOCK)
        CALL(style, Reduce_scatter_block, Ireduce_scatter_block, from, out, mine, MPI_DOUBLE, ops[op]);
    else if (operation == SCAN)
        CALL(style, Scan, Iscan, from, out, count, MPI_DOUBLE, ops[op]);
    else
        CALL(style, Exscan, Iexscan, from, out, count, MPI_DOUBLE, ops[op]);

    for (int i = 0; i < mine; i++)
        if (memcmp(&out[i], &expected[(first + i) % PERIOD], sizeof(double)))
            check_that(0, __FILE__, __LINE__,
                       "call %d: operation %d, operator %d, style %d, %d ranks, count %d: element "
                       "%d is %a, not %a",
                       calls, operation, op, style, size, count, i, out[i],
                       expected[(first + i) % PERIOD]);
}

static void check_communicator(int host) {
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    MPI_Allgather(&host, 1, MPI_INT, hosts, 1, MPI_INT, comm);
    calls = 0;
    // On odd sizes, a nonblocking call comes first.
    for (int style = 0; style < 3; style++)
        for (int operation = 0; operation < OPERATIONS; operation++)
            for (int op = 0; op < OPERATORS; op++)
                check(operation, op, op % 2 ? 3 : PERIOD, (style + size % 2) % 3);

    // The last counts that the short algorithms take, by operation.
    int pair = size == 2;
    const int cutoffs[][2] = {{REDUCE, pair ? 131072 : 12288}, {ALLREDUCE, pair ? 65536 : 3072},
                              {ALLREDUCE, 897 * size - 1},     {SCATTER, 65536 / size * size},
                              {SCATTER_BLOCK, 2048},           {SCAN, 2048},
                              {EXSCAN, 20000}};
    for (int i = 0; i < 7; i++)
        for (int beyond = 0; beyond < 2; beyond++) {
            check(cutoffs[i][0], SUM, cutoffs[i][1] + beyond * size, 0);
            check(cutoffs[i][0], 1 + calls / 2 % 4, cutoffs[i][1] + beyond * size, (i + beyond) % 3);
        }
    // So long that it is cut into stretches.
    for (int style = 0; style < 2 && size == 3; style++)
        check(ALLREDUCE, SUM, LONGEST, style);
}

// Each group gets the other's reduction. Ranks 0 to 3 are one group, and ranks 4 to 8 the other.
static void check_two_groups(int world_rank, const int *world_hosts) {
    MPI_Comm half;
    int is_upper = world_rank >= 4, others = is_upper ? 4 : 5;
    MPI_Comm_split(MPI_COMM_WORLD, is_upper, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, is_upper ? 0 : 4, 0, &comm);
    MPI_Comm_rank(comm, &me);
    for (int call = 0; call < 6 * OPERATORS; call++) {
        int op = call % OPERATORS;
        for (int i = 0; i < PERIOD; i++)
            in[i] = value(op, me, i);
        CALL(call % 3, Allreduce, Iallreduce, in, out, PERIOD, MPI_DOUBLE, ops[op]);
        for (int i = 0; i < PERIOD; i++) {
            double values[RANKS];
            for (int rank = 0; rank < others; rank++)
                values[rank] = value(op, rank, i);
            double expected = two_levels(op, values, world_hosts + (is_upper ? 0 : 4), others);
            CHECK(!memcmp(&out[i], &expected, sizeof expected));
        }
    }
    MPI_Comm_free(&comm);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv) {
    int rank, world_hosts[RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(user, 1, &ops[COMMUTING]);
    MPI_Op_create(user, 0, &ops[ORDERED]);
    const char *host_count = getenv("GLASS_CLI_MCA_modex_simulated_hosts");
    CHECK(host_count);
    for (int i = 0; i < RANKS; i++)
        world_hosts[i] = i * atoi(host_count) / RANKS;

    // Every size, with the upper ranks in an order that interleaves their hosts.
    for (int divide = 0; divide <= 4; divide++) {
        int key = rank < divide || divide % 2 ? rank : rank * 4 % RANKS;
        MPI_Comm_split(MPI_COMM_WORLD, rank < divide, key, &comm);
        check_communicator(world_hosts[rank]);
        MPI_Comm_free(&comm);
    }
    check_two_groups(rank, world_hosts);
    MPI_Op_free(&ops[COMMUTING]);
    MPI_Op_free(&ops[ORDERED]);
    MPI_Finalize();
}
