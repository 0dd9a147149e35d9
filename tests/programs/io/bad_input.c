// Each mistake has its class and reaches the right handler. In a collective call every rank hears
// of it, and the file stays usable.
// ranks: 1 3
#include "files.h"

#define IGNORE MPI_STATUS_IGNORE

static int is_last, number, heard;
static MPI_File heard_of;

static int try_open(const char *name, int amode) {
    MPI_File file;
    int code = MPI_File_open(WORLD, name, amode, MPI_INFO_NULL, &file);
    CHECK_EQ(file, MPI_FILE_NULL);
    return code;
}

static void opening(void) {
    MPI_File file = open_as(FRESH);
    CHECK_CLASS(try_open("missing", MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE);
    CHECK_CLASS(try_open(is_last ? "missing" : NAME, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE);
    CHECK_CLASS(try_open(NAME, FRESH), MPI_ERR_FILE_EXISTS);
    CHECK_CLASS(try_open(NAME "/below", FRESH), MPI_ERR_BAD_FILE);
    CHECK_CLASS(try_open(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
    CHECK_CLASS(try_open("", FRESH), MPI_ERR_BAD_FILE);
    CHECK_CLASS(try_open(is_last ? NULL : NAME, MPI_MODE_RDONLY), MPI_ERR_ARG);
    if (rank == 0) CHECK_EQ(mkfifo("pipe", 0600), 0);
    CHECK_CLASS(try_open("pipe", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
    if (rank == 0) OK(MPI_File_delete("pipe", MPI_INFO_NULL));
    CHECK_CLASS(MPI_File_delete("missing", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    int modes[] = {0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_CREATE,
                   MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL, MPI_MODE_RDWR | MPI_MODE_NOPUT};
    for (int i = 0; i < 5; i++) CHECK_CLASS(try_open(NAME, modes[i]), MPI_ERR_AMODE);
    if (size > 1)
        CHECK_CLASS(try_open(NAME, is_last ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME);

    MPI_File reader = open_as(MPI_MODE_RDONLY);
    MPI_File stream = open_as(MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    CHECK_CLASS(MPI_File_write(reader, &number, 1, MPI_INT, IGNORE), MPI_ERR_READ_ONLY);
    CHECK_CLASS(MPI_File_set_size(reader, 0), MPI_ERR_READ_ONLY);
    CHECK_CLASS(MPI_File_read_shared(stream, &number, 1, MPI_INT, IGNORE), MPI_ERR_ACCESS);
    CHECK_CLASS(MPI_File_write(stream, &number, 1, MPI_INT, IGNORE), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_CLASS(MPI_File_seek_shared(stream, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
    OK(MPI_File_close(&reader));
    OK(MPI_File_close(&stream));
    OK(MPI_File_close(&file));
}

// Only the last rank has the bad filetype.
static int try_view(MPI_File file, int first, int first_len, int second) {
    MPI_Datatype bad;
    MPI_Type_indexed(2, (int[]){first_len, 1}, (int[]){first, second}, MPI_INT, &bad);
    MPI_Type_commit(&bad);
    return MPI_File_set_view(file, 0, MPI_INT, is_last ? bad : MPI_INT, "native", MPI_INFO_NULL);
}

static void viewing(MPI_File file) {
    MPI_Datatype nothing;
    CHECK_CLASS(try_view(file, -1, 1, 2), MPI_ERR_IO);
    CHECK_CLASS(try_view(file, 3, 1, 0), MPI_ERR_IO);
    CHECK_CLASS(try_view(file, 0, 3, 1), MPI_ERR_IO);
    CHECK_CLASS(MPI_File_set_view(file, -2, MPI_INT, MPI_INT, "native", MPI_INFO_NULL),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_CHAR, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "roman", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP);
    MPI_Type_contiguous(0, MPI_INT, &nothing);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, nothing, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE);
    view_as(file, 0, MPI_INT, nothing, "native");
    OK(MPI_File_write_all(file, NULL, 0, MPI_INT, IGNORE));
    OK(MPI_File_seek(file, 0, MPI_SEEK_END));
    CHECK_CLASS(MPI_File_write(file, &number, 1, MPI_INT, IGNORE), MPI_ERR_TYPE);
}

static void accessing(MPI_File file) {
    MPI_Request request;
    MPI_Offset at, vast = (MPI_Offset)1 << 60;
    int count = is_last ? -1 : 1;
    view_every(file, 4, 0);
    CHECK_CLASS(MPI_File_write_at(file, -1, &number, 1, MPI_INT, IGNORE), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_write_at(file, vast, &number, 1, MPI_INT, IGNORE), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_get_byte_offset(file, 4 * vast, &at), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_write(file, &number, 1, MPI_CHAR, IGNORE), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_File_read(file, NULL, 1, MPI_INT, IGNORE), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_File_iread(file, &number, 1, MPI_INT, NULL), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_seek(file, 0, 0), MPI_ERR_ARG);
    OK(MPI_File_get_position(file, &at));
    CHECK_EQ(at, 0);
    CHECK_CLASS(MPI_File_set_size(file, count), MPI_ERR_ARG);
    if (size > 1) CHECK_CLASS(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);
    if (size > 1)
        CHECK_CLASS(is_last ? MPI_File_close(&file)
                            : MPI_File_write_all(file, &number, 1, MPI_INT, IGNORE),
                    MPI_ERR_NOT_SAME);
    CHECK_CLASS(MPI_File_write_all(file, &number, count, MPI_INT, IGNORE), MPI_ERR_COUNT);
    CHECK_CLASS(MPI_File_write_ordered(file, &number, count, MPI_INT, IGNORE), MPI_ERR_COUNT);
    int code = MPI_File_iwrite_all(file, &number, count, MPI_INT, &request);
    CHECK_CLASS(is_last ? code : MPI_Wait(&request, IGNORE), MPI_ERR_COUNT);

    CHECK_CLASS(MPI_File_read_all_end(file, &number, IGNORE), MPI_ERR_IO);
    OK(MPI_File_write_all_begin(file, &number, 1, MPI_INT));
    CHECK_CLASS(MPI_File_write_all_begin(file, &number, 1, MPI_INT), MPI_ERR_IO);
    CHECK_CLASS(MPI_File_read_all_end(file, &number, IGNORE), MPI_ERR_IO);
    CHECK_CLASS(MPI_File_close(&file), MPI_ERR_IO);
    OK(MPI_File_write_all_end(file, &number, IGNORE));
}

static void hear(MPI_File *file, int *code, ...) {
    heard_of = *file;
    heard = check_class_of(*code);
}

static void handlers(MPI_File older) {
    MPI_Errhandler handler, found;
    OK(MPI_File_create_errhandler(hear, &handler));
    OK(MPI_File_set_errhandler(MPI_FILE_NULL, handler));
    try_open("missing", MPI_MODE_RDONLY);
    CHECK(heard == MPI_ERR_NO_SUCH_FILE && heard_of == MPI_FILE_NULL);
    OK(MPI_File_get_errhandler(older, &found));
    CHECK_EQ(found, MPI_ERRORS_RETURN);

    MPI_File newer = open_as(MPI_MODE_RDONLY), stale = newer;
    OK(MPI_File_call_errhandler(newer, MPI_ERR_QUOTA));
    CHECK(heard == MPI_ERR_QUOTA && heard_of == newer);
    OK(MPI_File_close(&newer));
    CHECK_CLASS(MPI_File_sync(stale), MPI_ERR_FILE);
    CHECK(heard == MPI_ERR_FILE && heard_of == MPI_FILE_NULL);
}

int main(void) {
    start();
    is_last = rank == size - 1;
    opening();
    MPI_File file = open_as(FRESH);
    viewing(file);
    accessing(file);
    handlers(file);
    OK(MPI_File_close(&file));
    MPI_Finalize();
}
