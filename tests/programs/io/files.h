// What the tests of MPI-IO share. They check a file's bytes with plain system calls.
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../check.h"

#define WORLD MPI_COMM_WORLD
#define NAME "data"
#define FRESH (MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE)
// A file's errors are returned, not fatal.
#define OK(call) CHECK_CLASS(call, MPI_SUCCESS)

static int rank, size;

static inline void start(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
}

static inline MPI_File open_as(int amode) {
    MPI_File file;
    OK(MPI_File_open(WORLD, NAME, amode, MPI_INFO_NULL, &file));
    return file;
}

static inline void hint(MPI_File file, const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    OK(MPI_File_set_info(file, info));
    MPI_Info_free(&info);
}

// Frees `filetype`, unless it is the etype.
static inline void view_as(MPI_File file, MPI_Offset disp, MPI_Datatype etype,
                           MPI_Datatype filetype, const char *datarep) {
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(file, disp, etype, filetype, datarep, MPI_INFO_NULL));
    if (filetype != etype) MPI_Type_free(&filetype);
}

// One int in every `period`, from the `first`.
static inline void view_every(MPI_File file, int period, int first) {
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, period * sizeof(int), &spaced);
    view_as(file, first * sizeof(int), MPI_INT, spaced, "native");
}

// The file must be just `len` bytes long. Every rank calls it.
static inline void read_plainly(void *into, size_t len) {
    struct stat facts;
    MPI_Barrier(WORLD);
    int descriptor = open(NAME, O_RDONLY);
    CHECK_EQ(fstat(descriptor, &facts), 0);
    CHECK_EQ(facts.st_size, len);
    CHECK_EQ(read(descriptor, into, len), len);
    close(descriptor);
    MPI_Barrier(WORLD);
}

static inline int count_of(const MPI_Status *status, MPI_Datatype datatype) {
    int count;
    MPI_Get_count(status, datatype, &count);
    return count;
}

static inline int files_here(void) {
    int count = 0;
    DIR *folder = opendir(".");
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

// How many system calls of a kind this process has made: "syscr" reads, "syscw" writes.
static inline long system_calls(const char *kind) {
    char text[512] = {0};
    int descriptor = open("/proc/self/io", O_RDONLY);
    CHECK(read(descriptor, text, sizeof text - 1) > 0);
    close(descriptor);
    return atol(strstr(text, kind) + strlen(kind) + 1);
}
