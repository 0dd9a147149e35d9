// Opening, sizes, hints, modes, seeking and handles.
// ranks: 1 3
#include "files.h"

static void expect_size(MPI_File file, MPI_Offset expected) {
    MPI_Offset bytes;
    OK(MPI_File_get_size(file, &bytes));
    CHECK_EQ(bytes, expected);
}

static void expect_hint(MPI_File file, const char *key, const char *expected) {
    char value[64];
    int room = sizeof value, is_set;
    MPI_Info info;
    OK(MPI_File_get_info(file, &info));
    MPI_Info_get_string(info, key, &room, value, &is_set);
    CHECK(expected ? is_set && strcmp(value, expected) == 0 : !is_set);
    MPI_Info_free(&info);
}

static void create(void) {
    MPI_File file;
    MPI_Info info;
    MPI_Group group, everyone;
    struct stat facts;
    int amode, likeness, asked = MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    MPI_Info_set(info, "cb_buffer_size", " 4096 ");
    MPI_Info_set(info, "no_such_hint", "1");
    OK(MPI_File_open(WORLD, "ufs:" NAME, asked, info, &file));
    MPI_Info_free(&info);
    CHECK(stat(NAME, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    CHECK_EQ(MPI_File_fromint(MPI_File_toint(file)), file);
    OK(MPI_File_get_amode(file, &amode));
    CHECK_EQ(amode, asked);
    OK(MPI_File_get_group(file, &group));
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_compare(group, everyone, &likeness);
    CHECK_EQ(likeness, MPI_IDENT);

    hint(file, "cb_buffer_size", "-1");
    hint(file, "cb_nodes", "1");
    expect_hint(file, "cb_buffer_size", "4096");
    expect_hint(file, "cb_nodes", "1");
    expect_hint(file, "filename", NAME);
    expect_hint(file, "no_such_hint", NULL);

    OK(MPI_File_preallocate(file, 100));
    expect_size(file, 100);
    OK(MPI_File_preallocate(file, 0));
    OK(MPI_File_preallocate(file, 10));
    expect_size(file, 100);
    OK(MPI_File_set_size(file, 42));
    expect_size(file, 42);
    OK(MPI_File_sync(file));
    OK(MPI_File_close(&file));
    CHECK_EQ(file, MPI_FILE_NULL);
}

static void append_and_seek(void) {
    MPI_File file = open_as(MPI_MODE_RDONLY | MPI_MODE_APPEND);
    MPI_Offset at;
    OK(MPI_File_get_position(file, &at));
    CHECK_EQ(at, 42);
    OK(MPI_File_get_position_shared(file, &at));
    CHECK_EQ(at, 42);

    // Of the ints at 4, 16, 28, 40 and 52, the file holds three and a half.
    view_every(file, 3, 1);
    OK(MPI_File_seek(file, -1, MPI_SEEK_END));
    OK(MPI_File_seek(file, -1, MPI_SEEK_CUR));
    OK(MPI_File_get_position(file, &at));
    CHECK_EQ(at, 2);
    OK(MPI_File_get_byte_offset(file, at, &at));
    CHECK_EQ(at, 28);
    OK(MPI_File_seek_shared(file, 0, MPI_SEEK_END));
    OK(MPI_File_seek_shared(file, 3, MPI_SEEK_CUR));
    OK(MPI_File_get_position_shared(file, &at));
    CHECK_EQ(at, 7);

    MPI_Request request;
    MPI_Status status;
    int number, was_cancelled;
    OK(MPI_File_iread_at(file, 0, &number, 1, MPI_INT, &request));
    OK(MPI_Cancel(&request));
    OK(MPI_Wait(&request, &status));
    MPI_Test_cancelled(&status, &was_cancelled);
    CHECK(!was_cancelled && count_of(&status, MPI_INT) == 1);

    MPI_Datatype etype, filetype;
    MPI_Aint lb, extent;
    char datarep[MPI_MAX_DATAREP_STRING];
    OK(MPI_File_get_view(file, &at, &etype, &filetype, datarep));
    MPI_Type_get_extent(filetype, &lb, &extent);
    CHECK(at == 4 && etype == MPI_INT && extent == 12 && strcmp(datarep, "native") == 0);
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&file));
}

static void delete(void) {
    if (rank == 0) OK(MPI_File_delete(NAME, MPI_INFO_NULL));
    MPI_File file = open_as(FRESH);
    int here = open(".", O_RDONLY);
    CHECK_EQ(chdir("/proc"), 0);
    OK(MPI_File_close(&file));
    CHECK_EQ(fchdir(here), 0);
    CHECK(access(NAME, F_OK) != 0);
}

int main(void) {
    start();
    create();
    append_and_seek();
    delete();
    MPI_Finalize();
}
