// Times one-sided calls on each kind of window, and prints "row microseconds".
// An origin writes what it puts and reads what it gets. Where the target takes part in the epoch, so does it.
// In a "-lone" row only rank 0 is an origin, and the others wait for it. In the rest every rank is.
// usage: windows [ROW...], where a ROW may be a pattern such as "create-*".
#define BATCHES 3
#define BATCH_SECONDS 0.002
#include "timing.h"
#include <fnmatch.h>
#include <string.h>

enum { PART = 16 * MIB, ROUND = 64, LINE = 64 };

static int rank, size, right, is_lone, wanted_count;
static char **wanted, *mine, *part;
static const char *kind;
static volatile long sink;
static MPI_Win window;
static MPI_Aint start_of_right, start_of_first;
static MPI_Datatype irregular;
static MPI_Group only_left, only_right;

static void write_to(char *bytes, int len) { memset(bytes, (int)sink++, len); }

static void read_from(const char *bytes, int len) {
    long sum = 0;
    for (int at = 0; at < len; at += LINE) sum += bytes[at];
    sink += sum & 1;
}

static int is_origin(void) { return rank == 0 || !is_lone; }

static void put(int bytes) {
    if (!is_origin()) return;
    write_to(mine, bytes);
    MPI_Put(mine, bytes, MPI_BYTE, right, start_of_right, bytes, MPI_BYTE, window);
    MPI_Win_flush(right, window);
}

static void get(int bytes) {
    if (!is_origin()) return;
    MPI_Get(mine, bytes, MPI_BYTE, right, start_of_right, bytes, MPI_BYTE, window);
    MPI_Win_flush(right, window);
    read_from(mine, bytes);
}

static void accumulate(int bytes) {
    memset(mine, 0, bytes);
    MPI_Accumulate(mine, bytes / 8, MPI_DOUBLE, right, start_of_right, bytes / 8, MPI_DOUBLE, MPI_SUM, window);
    MPI_Win_flush(right, window);
}

static void counter(int bytes) {
    long one = 1, ticket;
    (void)bytes;
    MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, start_of_first, MPI_SUM, window);
    MPI_Win_flush(0, window);
    sink += ticket & 1;
}

static void swap(int bytes) {
    long expected = sink & 1, desired = !expected, found;
    (void)bytes;
    MPI_Compare_and_swap(&desired, &expected, &found, MPI_LONG, right, start_of_right, window);
    MPI_Win_flush(right, window);
    sink += 1 + (found & 2);
}

// A get that is atomic to accumulates.
static void fetch(int bytes) {
    int count = bytes / 8;
    MPI_Get_accumulate(NULL, 0, MPI_DOUBLE, mine, count, MPI_DOUBLE, right, start_of_right, count, MPI_DOUBLE,
                       MPI_NO_OP, window);
    MPI_Win_flush_local(right, window);
    read_from(mine, bytes);
}

static void put_irregular(int blocks) {
    write_to(mine, 8 * blocks);
    MPI_Put(mine, blocks, MPI_DOUBLE, right, start_of_right, 1, irregular, window);
    MPI_Win_flush(right, window);
}

static void locked_put(int bytes) {
    write_to(mine, bytes);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
    MPI_Put(mine, bytes, MPI_BYTE, right, start_of_right, bytes, MPI_BYTE, window);
    MPI_Win_unlock(right, window);
}

// `ROUND` short puts, or one long one, which the target then reads.
static void fenced_put(int bytes) {
    int puts = bytes < KIB ? ROUND : 1;
    write_to(mine, puts * bytes);
    for (int i = 0; i < puts; i++)
        MPI_Put(mine + i * bytes, bytes, MPI_BYTE, right, start_of_right + 2 * i * bytes, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    read_from(part, (2 * puts - 1) * bytes);
    MPI_Win_fence(0, window);
}

static void fenced_get(int bytes) {
    write_to(part, bytes);
    MPI_Win_fence(0, window);
    MPI_Get(mine, bytes, MPI_BYTE, right, start_of_right, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    read_from(mine, bytes);
}

static void posted_put(int bytes) {
    write_to(mine, bytes);
    MPI_Win_post(only_left, 0, window);
    MPI_Win_start(only_right, 0, window);
    MPI_Put(mine, bytes, MPI_BYTE, right, start_of_right, bytes, MPI_BYTE, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    read_from(part, bytes);
}

static void make_created(int bytes) {
    MPI_Win made;
    MPI_Win_create(mine, bytes, 1, MPI_INFO_NULL, WORLD, &made);
    MPI_Win_free(&made);
}

static void make_shared(int bytes) {
    char *base;
    MPI_Win made;
    MPI_Win_allocate_shared(bytes / size, 1, MPI_INFO_NULL, WORLD, &base, &made);
    write_to(base, LINE);
    MPI_Win_free(&made);
}

// The row's name, or NULL if it is not wanted.
static const char *row_name(const char *what, int amount) {
    static char name[80];
    snprintf(name, sizeof name, "%s-%s-%d%s", kind, what, amount, is_lone ? "-lone" : "");
    for (int i = 0; i < wanted_count; i++)
        if (fnmatch(wanted[i], name, 0) == 0) return name;
    return wanted_count == 0 ? name : NULL;
}

static double report(const char *what, void (*step)(int), int amount) {
    const char *name = row_name(what, amount);
    double microseconds = name ? median_microseconds(&(struct row){name, step, amount, 1}) : 0;
    if (name && rank == 0) printf("%s %.4f\n", name, microseconds);
    return microseconds;
}

// Single doubles, with gaps of one or two between them.
static double report_irregular(int blocks) {
    if (!row_name("irregular", blocks)) return 0;
    int *places = malloc(blocks * sizeof *places);
    srand(1);
    for (int i = 0, at = 0; i < blocks; i++, at += 2 + rand() % 2) places[i] = at;
    MPI_Type_create_indexed_block(blocks, 1, places, MPI_DOUBLE, &irregular);
    MPI_Type_commit(&irregular);
    double microseconds = report("irregular", put_irregular, blocks);
    MPI_Type_free(&irregular);
    free(places);
    return microseconds;
}

static void report_window(MPI_Aint start) {
    MPI_Sendrecv(&start, 1, MPI_AINT, (rank + size - 1) % size, 0, &start_of_right, 1, MPI_AINT, right, 0, WORLD,
                 MPI_STATUS_IGNORE);
    start_of_first = start;
    MPI_Bcast(&start_of_first, 1, MPI_AINT, 0, WORLD);
    MPI_Win_lock_all(0, window);
    for (is_lone = 1; is_lone >= 0; is_lone--) {
        int sizes[] = {8, KIB, 100000, MIB};
        for (int i = 0; i < 4; i++) report("put", put, sizes[i]), report("get", get, sizes[i]);
    }
    is_lone = 0;
    report("counter", counter, 8), report("swap", swap, 8), report("fetch", fetch, 8);
    report("accumulate", accumulate, 8), report("accumulate", accumulate, 100000);
    // A library that is very slow with a thousand blocks would take minutes over a million, or all the memory.
    if (report_irregular(1000) < 100 * size) report_irregular(1000000);
    else if (rank == 0 && row_name("irregular", 1000000)) printf("%s inf\n", row_name("irregular", 1000000));
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
    report("locked-put", locked_put, 8);
    MPI_Barrier(WORLD);
    report("posted-put", posted_put, 8), report("posted-put", posted_put, 100000);
    MPI_Win_fence(0, window);
    report("fenced-put", fenced_put, 8), report("fenced-put", fenced_put, 100000);
    report("fenced-get", fenced_get, 100000);
    MPI_Win_free(&window);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    right = (rank + 1) % size, wanted = argv + 1, wanted_count = argc - 1;
    mine = calloc(PART, 1);
    MPI_Group everyone;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 1, &(int){(rank + size - 1) % size}, &only_left);
    MPI_Group_incl(everyone, 1, &right, &only_right);

    kind = "allocate";
    MPI_Win_allocate(2 * PART, 1, MPI_INFO_NULL, WORLD, &part, &window);
    report_window(0);

    kind = "create";
    part = calloc(2 * PART, 1);
    MPI_Win_create(part, 2 * PART, 1, MPI_INFO_NULL, WORLD, &window);
    report_window(0);
    report("make", make_created, MIB);

    kind = "dynamic";
    MPI_Aint address;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, part, 2 * PART);
    MPI_Get_address(part, &address);
    report_window(address);

    kind = "shared";
    report("make", make_shared, MIB), report("make", make_shared, 1024 * MIB);
    MPI_Finalize();
}
