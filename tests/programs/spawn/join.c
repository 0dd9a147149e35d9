// Two processes that no launcher started join over a socket, and leave it as they found it.
// ranks: 1
#include "../comm/world.h"
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int ends[2], status;
    char letter = 0;
    MPI_Comm other;
    unsetenv("PMI_FD");
    unsetenv("OMPI_COMM_WORLD_SIZE");
    CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t child = fork();
    int side = child == 0;
    close(ends[!side]);
    MPI_Init(NULL, NULL);
    return_errors();
    CHECK_CLASS(MPI_Comm_join(-1, &other), MPI_ERR_ARG);
    CHECK_EQ(MPI_Comm_join(ends[side], &other), MPI_SUCCESS);
    CHECK_EQ(write(ends[side], "x", 1), 1);
    CHECK(read(ends[side], &letter, 1) == 1 && letter == 'x');
    CHECK_EQ(sum_over(other, side), !side);
    MPI_Finalize();
    if (child != 0)
        CHECK(waitpid(child, &status, 0) == child && status == 0);
}
