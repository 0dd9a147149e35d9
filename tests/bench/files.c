// Collective writes and reads of a 2D array that is cut into one tile of columns for each rank. A row's
// name gives the length of a run in the file, and the array's size. The file is made in the current folder.
#include <string.h>
#include <unistd.h>

#include "timing.h"

static int rank, ranks, version;
static size_t tile_words;
static long *tile;
static MPI_File file;

static void write_tile(int unused) {
    (void)unused;
    version++;
    for (size_t i = 0; i < tile_words; i++) tile[i] = version + rank;
    MPI_File_write_at_all(file, 0, tile, tile_words, MPI_LONG, MPI_STATUS_IGNORE);
}

static void read_tile(int unused) {
    (void)unused;
    long sum = 0;
    MPI_File_read_at_all(file, 0, tile, tile_words, MPI_LONG, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < tile_words; i++) sum += tile[i];
    if (sum != (long)tile_words * (version + rank)) MPI_Abort(WORLD, 1);
    tile[0] = -1;
}

static void view_my_tile(int run_bytes, int array_bytes) {
    int width = run_bytes / sizeof(long), height = array_bytes / run_bytes / ranks;
    int whole[] = {height, width * ranks}, part[] = {height, width}, start[] = {0, width * rank};
    MPI_Datatype type;
    MPI_Type_create_subarray(2, whole, part, start, MPI_ORDER_C, MPI_LONG, &type);
    MPI_Type_commit(&type);
    MPI_File_set_view(file, 0, MPI_LONG, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    tile_words = (size_t)width * height;
}

static int is_chosen(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (!strcmp(name, argv[i])) return 1;
    return argc == 1;
}

int main(int argc, char **argv) {
    static const struct { const char *name; int run_bytes, array_bytes; } shapes[] = {
        {"64B-of-4MiB", 64, 4 * MIB},       {"512B-of-16MiB", 512, 16 * MIB},      {"4KiB-of-1MiB", 4 * KIB, MIB},
        {"4KiB-of-16MiB", 4 * KIB, 16 * MIB}, {"64KiB-of-16MiB", 64 * KIB, 16 * MIB},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    int id = getpid();
    MPI_Bcast(&id, 1, MPI_INT, 0, WORLD);
    char path[32], name[64];
    snprintf(path, sizeof path, "tiles-%d", id);
    MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    // With no name, it cannot be left behind.
    MPI_Barrier(WORLD);
    if (rank == 0) unlink(path);
    tile = malloc(16 * MIB / ranks);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (int reads = 0; reads < 2; reads++) {
            snprintf(name, sizeof name, "%s-%s", reads ? "read" : "write", shapes[i].name);
            if (!is_chosen(name, argc, argv)) continue;
            view_my_tile(shapes[i].run_bytes, shapes[i].array_bytes);
            write_tile(0);
            MPI_Barrier(WORLD);
            double microseconds = median_microseconds(&(struct row){name, reads ? read_tile : write_tile, 0, 1});
            if (rank == 0) printf("%s %f\n", name, microseconds);
        }
    MPI_File_close(&file);
    free(tile);
    MPI_Finalize();
}
