// Random interleaved views give the right file alone, together and under any hints. Holes keep
// their bytes, and a read stops at the end of the file.
// ranks: 1 2 5
#include <arpa/inet.h>

#include "files.h"

enum { TILE = 47, TILES = 5, INTS = TILE * TILES, UNTOUCHED = -7 };

static void round_trip(int seed) {
    // Every rank deals the same places out. Some go to nobody.
    int owner[TILE], places[TILE], mine = 0, whole[INTS], data[2 * INTS];
    srand(seed);
    for (int i = 0; i < TILE; i++) {
        owner[i] = i > 0 && rand() % 2 ? owner[i - 1] : rand() % (size + seed % 2);
        if (owner[i] == rank) places[mine++] = i;
    }
    MPI_File file = open_as(FRESH);
    const char *buffers[] = {"19", "100", "500", "100000"}, *aggregators[] = {"1", "2", "9"};
    hint(file, "cb_buffer_size", buffers[seed == 0 ? 0 : 1 + rand() % 3]);
    hint(file, "cb_nodes", aggregators[rand() % 3]);
    int is_collective = seed % 4 < 3, gap = 1 + rand() % 2, end = INTS - rand() % (2 * TILE);
    for (int i = 0; i < INTS; i++) whole[i] = UNTOUCHED;
    OK(MPI_File_write_at_all(file, 0, whole, rank == 0 ? INTS : 0, MPI_INT, MPI_STATUS_IGNORE));

    MPI_Datatype blocks, tile, element;
    MPI_Type_create_indexed_block(mine, 1, places, MPI_INT, &blocks);
    MPI_Type_create_resized(blocks, 0, sizeof owner, &tile);
    MPI_Type_free(&blocks);
    int is_portable = seed % 3 == 2;
    view_as(file, 0, MPI_INT, tile, is_portable ? "external32" : "native");
    MPI_Type_create_resized(MPI_INT, 0, gap * sizeof(int), &element);
    MPI_Type_commit(&element);
    int count = mine * TILES;
    for (int i = 0; i < count; i++) data[i * gap] = i / mine * TILE + places[i % mine];
    MPI_Status status;
    OK((is_collective ? MPI_File_write_all : MPI_File_write)(file, data, count, element, &status));
    CHECK_EQ(count_of(&status, element), count);
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < INTS; i++)
        CHECK_EQ(whole[i], owner[i % TILE] == size ? UNTOUCHED : is_portable ? (int)htonl(i) : i);

    OK(MPI_File_set_size(file, end * sizeof(int)));
    for (int i = 0; i < 2 * INTS; i++) data[i] = UNTOUCHED;
    OK((is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, data, count, element,
                                                                 &status));
    int present = 0;
    for (int i = 0; i < count; i++) {
        int place = i / mine * TILE + places[i % mine];
        present += place < end;
        CHECK_EQ(data[i * gap], place < end ? place : UNTOUCHED);
        if (gap > 1) CHECK_EQ(data[i * gap + 1], UNTOUCHED);
    }
    CHECK_EQ(count_of(&status, element), present);
    MPI_Type_free(&element);
    OK(MPI_File_close(&file));
}

// Several collective calls may be outstanding, and be waited for in any order.
static void outstanding(void) {
    enum { CALLS = 6, LEN = 10 };
    int data[CALLS][LEN], whole[CALLS * LEN * size];
    MPI_Request requests[CALLS];
    MPI_File file = open_as(FRESH);
    view_every(file, size, rank);
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < LEN; i++) data[call][i] = (call * LEN + i) * size + rank;
        OK(MPI_File_iwrite_all(file, data[call], LEN, MPI_INT, &requests[call]));
    }
    // Starting them waited for nobody.
    MPI_Barrier(WORLD);
    for (int call = 0; call < CALLS; call++)
        OK(MPI_Wait(&requests[rank % 2 ? call : CALLS - 1 - call], MPI_STATUS_IGNORE));
    read_plainly(whole, sizeof whole);
    for (int i = 0; i < CALLS * LEN * size; i++) CHECK_EQ(whole[i], i);
    OK(MPI_File_close(&file));
}

// A file that is only read may show a byte twice.
static void overlapping(void) {
    char letters[7] = {0};
    MPI_Datatype pairs;
    MPI_File writer = open_as(FRESH), reader = open_as(MPI_MODE_RDONLY);
    OK(MPI_File_write_all(writer, "abcdef", rank == 0 ? 6 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
    MPI_Type_vector(3, 2, 1, MPI_CHAR, &pairs);
    view_as(reader, 0, MPI_CHAR, pairs, "native");
    OK(MPI_File_read_all(reader, letters, 6, MPI_CHAR, MPI_STATUS_IGNORE));
    CHECK(strcmp(letters, "abbccd") == 0);
    OK(MPI_File_close(&reader));
    OK(MPI_File_close(&writer));
}

int main(void) {
    start();
    for (int seed = 0; seed < 12; seed++) round_trip(seed);
    outstanding();
    overlapping();
    MPI_Finalize();
}
