// Each form of read and write moves the right bytes, and moves only its own file pointer.
// ranks: 1 3
// flags:
// flags: --check
#include "files.h"

enum { LEN = 5, INDIVIDUAL = 10, SHARED = 20, ORDERED = 24, FORMS = 28 };

static int write_in_form(int form, MPI_File file, MPI_Offset offset, int *data,
                         MPI_Status *status) {
    MPI_Request request = MPI_REQUEST_NULL;
    switch (form) {
    case 0: return MPI_File_write_at(file, offset, data, LEN, MPI_INT, status);
    case 1: return MPI_File_write_at_c(file, offset, data, LEN, MPI_INT, status);
    case 2: OK(MPI_File_iwrite_at(file, offset, data, LEN, MPI_INT, &request)); break;
    case 3: OK(MPI_File_iwrite_at_c(file, offset, data, LEN, MPI_INT, &request)); break;
    case 4: return MPI_File_write_at_all(file, offset, data, LEN, MPI_INT, status);
    case 5: return MPI_File_write_at_all_c(file, offset, data, LEN, MPI_INT, status);
    case 6: OK(MPI_File_iwrite_at_all(file, offset, data, LEN, MPI_INT, &request)); break;
    case 7: OK(MPI_File_iwrite_at_all_c(file, offset, data, LEN, MPI_INT, &request)); break;
    case 8:
        OK(MPI_File_write_at_all_begin(file, offset, data, LEN, MPI_INT));
        return MPI_File_write_at_all_end(file, data, status);
    case 9:
        OK(MPI_File_write_at_all_begin_c(file, offset, data, LEN, MPI_INT));
        return MPI_File_write_at_all_end(file, data, status);
    case 10: return MPI_File_write(file, data, LEN, MPI_INT, status);
    case 11: return MPI_File_write_c(file, data, LEN, MPI_INT, status);
    case 12: OK(MPI_File_iwrite(file, data, LEN, MPI_INT, &request)); break;
    case 13: OK(MPI_File_iwrite_c(file, data, LEN, MPI_INT, &request)); break;
    case 14: return MPI_File_write_all(file, data, LEN, MPI_INT, status);
    case 15: return MPI_File_write_all_c(file, data, LEN, MPI_INT, status);
    case 16: OK(MPI_File_iwrite_all(file, data, LEN, MPI_INT, &request)); break;
    case 17: OK(MPI_File_iwrite_all_c(file, data, LEN, MPI_INT, &request)); break;
    case 18:
        OK(MPI_File_write_all_begin(file, data, LEN, MPI_INT));
        return MPI_File_write_all_end(file, data, status);
    case 19:
        OK(MPI_File_write_all_begin_c(file, data, LEN, MPI_INT));
        return MPI_File_write_all_end(file, data, status);
    case 20: return MPI_File_write_shared(file, data, LEN, MPI_INT, status);
    case 21: return MPI_File_write_shared_c(file, data, LEN, MPI_INT, status);
    case 22: OK(MPI_File_iwrite_shared(file, data, LEN, MPI_INT, &request)); break;
    case 23: OK(MPI_File_iwrite_shared_c(file, data, LEN, MPI_INT, &request)); break;
    case 24: return MPI_File_write_ordered(file, data, LEN, MPI_INT, status);
    case 25: return MPI_File_write_ordered_c(file, data, LEN, MPI_INT, status);
    case 26:
        OK(MPI_File_write_ordered_begin(file, data, LEN, MPI_INT));
        return MPI_File_write_ordered_end(file, data, status);
    case 27:
        OK(MPI_File_write_ordered_begin_c(file, data, LEN, MPI_INT));
        return MPI_File_write_ordered_end(file, data, status);
    }
    return MPI_Wait(&request, status);
}

static int read_in_form(int form, MPI_File file, MPI_Offset offset, int *data, MPI_Status *status) {
    MPI_Request request = MPI_REQUEST_NULL;
    switch (form) {
    case 0: return MPI_File_read_at(file, offset, data, LEN, MPI_INT, status);
    case 1: return MPI_File_read_at_c(file, offset, data, LEN, MPI_INT, status);
    case 2: OK(MPI_File_iread_at(file, offset, data, LEN, MPI_INT, &request)); break;
    case 3: OK(MPI_File_iread_at_c(file, offset, data, LEN, MPI_INT, &request)); break;
    case 4: return MPI_File_read_at_all(file, offset, data, LEN, MPI_INT, status);
    case 5: return MPI_File_read_at_all_c(file, offset, data, LEN, MPI_INT, status);
    case 6: OK(MPI_File_iread_at_all(file, offset, data, LEN, MPI_INT, &request)); break;
    case 7: OK(MPI_File_iread_at_all_c(file, offset, data, LEN, MPI_INT, &request)); break;
    case 8:
        OK(MPI_File_read_at_all_begin(file, offset, data, LEN, MPI_INT));
        return MPI_File_read_at_all_end(file, data, status);
    case 9:
        OK(MPI_File_read_at_all_begin_c(file, offset, data, LEN, MPI_INT));
        return MPI_File_read_at_all_end(file, data, status);
    case 10: return MPI_File_read(file, data, LEN, MPI_INT, status);
    case 11: return MPI_File_read_c(file, data, LEN, MPI_INT, status);
    case 12: OK(MPI_File_iread(file, data, LEN, MPI_INT, &request)); break;
    case 13: OK(MPI_File_iread_c(file, data, LEN, MPI_INT, &request)); break;
    case 14: return MPI_File_read_all(file, data, LEN, MPI_INT, status);
    case 15: return MPI_File_read_all_c(file, data, LEN, MPI_INT, status);
    case 16: OK(MPI_File_iread_all(file, data, LEN, MPI_INT, &request)); break;
    case 17: OK(MPI_File_iread_all_c(file, data, LEN, MPI_INT, &request)); break;
    case 18:
        OK(MPI_File_read_all_begin(file, data, LEN, MPI_INT));
        return MPI_File_read_all_end(file, data, status);
    case 19:
        OK(MPI_File_read_all_begin_c(file, data, LEN, MPI_INT));
        return MPI_File_read_all_end(file, data, status);
    case 20: return MPI_File_read_shared(file, data, LEN, MPI_INT, status);
    case 21: return MPI_File_read_shared_c(file, data, LEN, MPI_INT, status);
    case 22: OK(MPI_File_iread_shared(file, data, LEN, MPI_INT, &request)); break;
    case 23: OK(MPI_File_iread_shared_c(file, data, LEN, MPI_INT, &request)); break;
    case 24: return MPI_File_read_ordered(file, data, LEN, MPI_INT, status);
    case 25: return MPI_File_read_ordered_c(file, data, LEN, MPI_INT, status);
    case 26:
        OK(MPI_File_read_ordered_begin(file, data, LEN, MPI_INT));
        return MPI_File_read_ordered_end(file, data, status);
    case 27:
        OK(MPI_File_read_ordered_begin_c(file, data, LEN, MPI_INT));
        return MPI_File_read_ordered_end(file, data, status);
    }
    return MPI_Wait(&request, status);
}

static void transfer(int (*in_form)(int, MPI_File, MPI_Offset, int *, MPI_Status *), int form,
                     MPI_File file, int *data) {
    MPI_Status status;
    MPI_Offset own, shared;
    int uses_own = form >= INDIVIDUAL && form < SHARED;
    view_as(file, 0, MPI_INT, MPI_INT, "native");
    if (uses_own) OK(MPI_File_seek(file, rank * LEN, MPI_SEEK_SET));
    // Independent calls on the shared pointer are put in rank order here.
    int turns = form >= SHARED && form < ORDERED ? size : 1;
    for (int turn = 0; turn < turns; turn++) {
        if (turn == rank % turns) OK(in_form(form, file, rank * LEN, data, &status));
        MPI_Barrier(WORLD);
    }
    CHECK_EQ(count_of(&status, MPI_INT), LEN);
    OK(MPI_File_get_position(file, &own));
    OK(MPI_File_get_position_shared(file, &shared));
    CHECK_EQ(own, uses_own ? (rank + 1) * LEN : 0);
    CHECK_EQ(shared, form >= SHARED ? size * LEN : 0);
}

int main(void) {
    start();
    MPI_File file = open_as(FRESH);
    for (int form = 0; form < FORMS; form++) {
        int mine[LEN], back[LEN] = {0}, whole[size * LEN];
        for (int i = 0; i < LEN; i++) mine[i] = 1000 * form + rank * LEN + i;
        transfer(write_in_form, form, file, mine);
        read_plainly(whole, sizeof whole);
        for (int i = 0; i < size * LEN; i++) CHECK_EQ(whole[i], 1000 * form + i);
        transfer(read_in_form, form, file, back);
        CHECK(memcmp(back, mine, sizeof mine) == 0);
    }
    OK(MPI_File_close(&file));
    MPI_Finalize();
}
