// hello.c as MPICH's mpi.h would have compiled it: a handle is an int.
#include <stdio.h>

enum { COMM_WORLD = 0x44000000, MAX_LIBRARY_VERSION_STRING = 8192 };
int MPI_Init(int *, char ***), MPI_Comm_size(int, int *), MPI_Get_library_version(char *, int *), MPI_Finalize(void);

int main(void) {
    char version[MAX_LIBRARY_VERSION_STRING];
    int size, length;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(COMM_WORLD, &size);
    MPI_Get_library_version(version, &length);
    printf("%d ranks of %s\n", size, version);
    return MPI_Finalize();
}
