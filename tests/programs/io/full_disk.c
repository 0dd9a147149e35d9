// A write that does not fit is an error on every rank that took part, and never a success.
// ranks: 1 3
#include <signal.h>
#include <sys/resource.h>

#include "files.h"

enum { LEN = 1000, LIMIT = 1002 };
static int data[LEN];

static void no_space(void) {
    MPI_File file;
    MPI_Status status;
    MPI_Request request;
    char text[MPI_MAX_ERROR_STRING];
    int len, only_last = rank == size - 1;
    OK(MPI_File_open(WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    CHECK_CLASS(MPI_File_write(file, data, 1, MPI_INT, &status), MPI_ERR_NO_SPACE);
    CHECK_EQ(count_of(&status, MPI_INT), 0);
    CHECK_CLASS(MPI_File_write_shared(file, data, 1, MPI_INT, &status), MPI_ERR_NO_SPACE);
    CHECK_CLASS(MPI_File_write_ordered(file, data, only_last, MPI_INT, &status), MPI_ERR_NO_SPACE);
    OK(MPI_File_iwrite(file, data, 1, MPI_INT, &request));
    CHECK_CLASS(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE);
    OK(MPI_File_iwrite_all(file, data, only_last, MPI_INT, &request));
    CHECK_CLASS(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE);
    OK(MPI_File_write_all_begin(file, data, only_last, MPI_INT));
    CHECK_CLASS(MPI_File_write_all_end(file, data, &status), MPI_ERR_NO_SPACE);
    view_as(file, 0, MPI_INT, MPI_INT, "external32");
    MPI_Error_string(MPI_File_write_all(file, data, only_last, MPI_INT, &status), text, &len);
    CHECK(strstr(text, "cannot write \"/dev/full\": No space left") != NULL);
    OK(MPI_File_close(&file));
}

// The kernel takes the bytes below the limit, and only then refuses.
static void short_write(void) {
    struct rlimit usual, low;
    MPI_Status status;
    MPI_File file = open_as(FRESH);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    low = (struct rlimit){LIMIT, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &low);
    CHECK_CLASS(MPI_File_write(file, data, LEN, MPI_INT, &status), MPI_ERR_IO);
    CHECK_EQ(count_of(&status, MPI_BYTE), LIMIT);
    CHECK_CLASS(MPI_File_set_size(file, 2 * LIMIT), MPI_ERR_IO);
    CHECK_CLASS(MPI_File_preallocate(file, 2 * LIMIT), MPI_ERR_IO);

    // One aggregator fails, in one round of several, on behalf of all.
    hint(file, "cb_nodes", "1");
    hint(file, "cb_buffer_size", "800");
    view_every(file, size, rank);
    CHECK_CLASS(MPI_File_write_all(file, data, LEN, MPI_INT, &status), MPI_ERR_IO);
    setrlimit(RLIMIT_FSIZE, &usual);
    OK(MPI_File_write_at_all(file, 0, data, LEN, MPI_INT, &status));
    OK(MPI_File_close(&file));
}

int main(void) {
    start();
    no_space();
    short_write();
    MPI_Finalize();
}
