// An aggregator that has no memory for its domain fails the call on every rank. The file can then be
// used again.
// ranks: 3
#include <sys/resource.h>

#include "files.h"

enum { MIB = 1 << 20, BLOCKS = 32, RUN = 1024 };

static long data_bytes(void) {
    char line[256];
    long kib = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmData: %ld", &kib);
    fclose(status);
    return kib * 1024;
}

int main(void) {
    struct rlimit usual;
    MPI_Datatype blocks;
    char *data = calloc(BLOCKS, MIB);
    start();
    MPI_File file = open_as(FRESH);
    MPI_Type_vector(BLOCKS * MIB / RUN, RUN, size * RUN, MPI_CHAR, &blocks);
    view_as(file, rank * RUN, MPI_CHAR, blocks, "native");
    OK(MPI_File_set_size(file, size * BLOCKS * MIB));
    hint(file, "cb_nodes", "1");
    hint(file, "cb_buffer_size", "1000000000");
    getrlimit(RLIMIT_DATA, &usual);
    // The domain takes 96 MiB.
    setrlimit(RLIMIT_DATA, &(struct rlimit){data_bytes() + 16 * MIB, usual.rlim_max});
    CHECK_CLASS(MPI_File_write_at_all(file, 0, data, BLOCKS * MIB, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_File_read_at_all(file, 0, data, BLOCKS * MIB, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_NO_MEM);
    // The ranks' parts go straight into it, and need no more.
    setrlimit(RLIMIT_DATA, &(struct rlimit){data_bytes() + 112 * MIB, usual.rlim_max});
    OK(MPI_File_read_at_all(file, 0, data, BLOCKS * MIB, MPI_CHAR, MPI_STATUS_IGNORE));
    setrlimit(RLIMIT_DATA, &usual);
    memset(data, 'a' + rank, 2 * MIB);
    OK(MPI_File_write_at_all(file, 0, data, 2 * MIB, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at_all(file, MIB, data + 2 * MIB, MIB, MPI_CHAR, MPI_STATUS_IGNORE));
    CHECK(!memcmp(data, data + 2 * MIB, MIB));
    OK(MPI_File_close(&file));
    free(data);
    MPI_Finalize();
}
