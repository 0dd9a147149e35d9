// A wheel can hold no links, so mpicc, mpiexec and the rest are copies of this program. It becomes the
// `glassmpi` beside it, which acts on the name in argv[0]. A script would change the environment.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    char *self = realpath("/proc/self/exe", NULL), *command;
    (void)argc;
    if (self) {
        *strrchr(self, '/') = '\0';
        if (asprintf(&command, "%s/glassmpi", self) > 0) execv(command, argv);
    }
    fprintf(stderr, "%s: cannot run the glassmpi beside it: %m; reinstall Glass MPI\n", argv[0]);
    return 127;
}
