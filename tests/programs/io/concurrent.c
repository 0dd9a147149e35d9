// Ranks that race for the shared pointer lose no record and leave no other file. In atomic mode,
// nobody sees part of a write.
// ranks: 4
// flags:
// flags: --check
#include "files.h"

enum { RECORDS = 50, LEN = 100 };

static void log_records(void) {
    int files_before = files_here(), records[RECORDS][2], whole[size * RECORDS + 1][2], next[size];
    MPI_Request requests[RECORDS];
    MPI_Barrier(WORLD);
    MPI_File file = open_as(MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_SEQUENTIAL |
                            MPI_MODE_DELETE_ON_CLOSE);
    for (int i = 0; i < RECORDS; i++) {
        records[i][0] = rank, records[i][1] = i;
        OK(MPI_File_iwrite_shared(file, records[i], 2, MPI_INT, &requests[i]));
    }
    // This comes after them all, though they have not been waited for.
    OK(MPI_File_write_ordered(file, &size, rank == 1, MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < RECORDS; i++) OK(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    view_as(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native");
    OK(MPI_File_write_ordered(file, &rank, rank == 2, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQ(files_here(), files_before + 1);

    read_plainly(whole, sizeof whole);
    memset(next, 0, sizeof next);
    for (int i = 0; i < size * RECORDS; i++) CHECK_EQ(whole[i][1], next[whole[i][0]]++);
    CHECK(whole[size * RECORDS][0] == size && whole[size * RECORDS][1] == 2);
    OK(MPI_File_close(&file));
    CHECK_EQ(files_here(), files_before);
}

// Each access is many system calls, so without a lock they would mix.
static void overwrite_atomically(void) {
    int data[LEN], is_atomic;
    MPI_File file = open_as(FRESH);
    OK(MPI_File_get_atomicity(file, &is_atomic));
    CHECK(!is_atomic);
    OK(MPI_File_set_atomicity(file, 7 + rank));
    OK(MPI_File_get_atomicity(file, &is_atomic));
    CHECK_EQ(is_atomic, 1);
    view_every(file, 2000, 0);
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < LEN; i++) data[i] = round * size + rank;
        OK((round % 10 ? MPI_File_write_at : MPI_File_write_at_all)(file, 0, data, LEN, MPI_INT,
                                                                    MPI_STATUS_IGNORE));
        OK(MPI_File_read_at(file, 0, data, LEN, MPI_INT, MPI_STATUS_IGNORE));
        for (int i = 1; i < LEN; i++) CHECK_EQ(data[i], data[0]);
    }
    OK(MPI_File_close(&file));
}

int main(void) {
    start();
    log_records();
    overwrite_atomically();
    MPI_Finalize();
}
