// Stands in for another MPI's library. With SPEAK set it greets the launcher, as MPICH's does.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int ask(const char *line) {
    char reply[256];
    int socket = atoi(getenv("PMI_FD"));
    return write(socket, line, strlen(line)) < 0 || read(socket, reply, sizeof reply) < 0;
}

int MPI_Init(void) { return getenv("SPEAK") && ask("cmd=init pmi_version=1 pmi_subversion=1\n"); }
int MPI_Finalize(void) { return getenv("SPEAK") && ask("cmd=finalize\n"); }
int MPI_Comm_rank(void) { return 0; }
int MPI_Comm_size(void) { return 0; }
int MPI_Barrier(void) { return 0; }
