// A view costs what is used of it, and interleaved accesses take few system calls.
// ranks: 2
#include <sys/mman.h>

#include "files.h"

enum { TILES = 100000 };
static int data[TILES], whole[2 * TILES];

// Visiting each of these blocks would take days.
static void vast_view(void) {
    MPI_Datatype row, vast;
    MPI_Offset at;
    MPI_File file = open_as(FRESH);
    MPI_Type_vector(1 << 24, 1, 2, MPI_INT, &row);
    MPI_Type_vector(1 << 24, 1, 2, row, &vast);
    view_as(file, rank * sizeof(int), MPI_INT, vast, "external32");
    OK(MPI_File_write_at_all(file, 1000, data, 10, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_seek(file, 0, MPI_SEEK_END));
    OK(MPI_File_get_position(file, &at));
    CHECK_EQ(at, 1010);
    OK(MPI_File_close(&file));
}

// The ranks' spans interleave, but are nearly all hole.
static void sparse_view(void) {
    int mine[2] = {rank + 1, rank + 3}, back[2];
    MPI_File file = open_as(FRESH);
    hint(file, "cb_buffer_size", "64");
    view_every(file, 1 << 28, rank);
    OK(MPI_File_write_all(file, mine, 2, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at_all(file, 0, back, 2, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(memcmp(mine, back, sizeof mine) == 0);
    OK(MPI_File_close(&file));
}

static void few_system_calls(void) {
    MPI_File file = open_as(FRESH);
    view_every(file, 2, rank);
    for (int i = 0; i < TILES; i++) data[i] = 2 * i + rank;
    long before = system_calls("syscw");
    OK(MPI_File_write_all(file, data, TILES, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(system_calls("syscw") - before < TILES / 100);
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < 2 * TILES; i++) CHECK_EQ(whole[i], i);

    before = system_calls("syscr");
    OK(MPI_File_read_at(file, 0, whole, TILES, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(system_calls("syscr") - before < TILES / 100);
    CHECK(memcmp(whole, data, sizeof data) == 0);

    hint(file, "collective_buffering", "false");
    before = system_calls("syscw");
    OK(MPI_File_write_at_all(file, 0, data, 1000, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(system_calls("syscw") - before >= 1000);
    OK(MPI_File_close(&file));
}

// Data with gaps in memory passes through the library's buffer, here more than once.
static void several_pieces(void) {
    enum { BLOCK = 700001 };
    static char memory[4 * BLOCK], back[4 * BLOCK];
    MPI_Datatype halves;
    MPI_File file = open_as(FRESH);
    for (int i = 0; i < 4 * BLOCK; i++) memory[i] = i / BLOCK % 2 ? 0 : i % 113 + rank;
    MPI_Type_vector(2, BLOCK, 2 * BLOCK, MPI_CHAR, &halves);
    MPI_Type_commit(&halves);
    OK(MPI_File_write_ordered(file, memory, 1, halves, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, rank * 2 * BLOCK, back, 1, halves, MPI_STATUS_IGNORE));
    CHECK(memcmp(memory, back, sizeof back) == 0);
    OK(MPI_File_close(&file));
}

// Linux takes less than 2 GiB in one system call. /dev/null does not even look at the memory.
static void past_two_gibibytes(void) {
    MPI_Count len = (5LL << 29) + 3, written;
    MPI_Status status;
    MPI_File file;
    void *zeros = mmap(NULL, len, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    OK(MPI_File_open(WORLD, "/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    OK(MPI_File_write_all_c(file, zeros, len, MPI_BYTE, &status));
    MPI_Get_count_c(&status, MPI_BYTE, &written);
    CHECK_EQ(written, len);
    OK(MPI_File_close(&file));
}

int main(void) {
    start();
    vast_view();
    sparse_view();
    few_system_calls();
    several_pieces();
    past_two_gibibytes();
    MPI_Finalize();
}
