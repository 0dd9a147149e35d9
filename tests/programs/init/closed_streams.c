// No descriptor of the library's takes the place of a standard stream that the program has closed,
// whether before MPI_Init or after it.
// ranks: 3
#include "../check.h"
#include <fcntl.h>
#include <unistd.h>

static int saved_stderr;

static void expect_all_closed(int line) {
    for (int stream = 0; stream < 3; stream++)
        if (fcntl(stream, F_GETFD) != -1) {
            dup2(saved_stderr, 2);
            check_that(0, __FILE__, line, "descriptor %d is open", stream);
        }
}

static void close_streams(void) {
    for (int stream = 0; stream < 3; stream++)
        close(stream);
}

int main(int argc, char **argv) {
    int rank = atoi(getenv("PMI_RANK")), provided, *shared;
    static int numbers[1 << 16];
    MPI_Comm parent, children;
    MPI_File file;
    MPI_Win win;
    char port[MPI_MAX_PORT_NAME];

    saved_stderr = dup(2);
    if (rank != 1)
        close_streams();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (rank == 1)
        close_streams();
    expect_all_closed(__LINE__);

    // Connections, sleeping, and the collectives' shared memory.
    for (int round = 0; round < 8; round++) {
        usleep(rank == round % 3 ? 10000 : 0);
        MPI_Allreduce(MPI_IN_PLACE, numbers, 1 << 16, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        expect_all_closed(__LINE__);
    }
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        MPI_Comm_disconnect(&parent);
        return MPI_Finalize();
    }

    MPI_Win_allocate_shared(sizeof *shared, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &win);
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK_EQ(MPI_File_open(MPI_COMM_WORLD, "closed_streams.dat", mode, MPI_INFO_NULL, &file), 0);
    CHECK_EQ(MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), 0);
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
    expect_all_closed(__LINE__);

    MPI_Close_port(port);
    MPI_File_close(&file);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
