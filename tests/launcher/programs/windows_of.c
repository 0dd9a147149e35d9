// Makes a shared window of each size in MiB, keeps them all, and says how each went.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size, len;
    char *base, text[MPI_MAX_ERROR_STRING];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 1; i < argc; i++) {
        MPI_Win win;
        MPI_Aint bytes = (atol(argv[i]) << 20) / size;
        int code = MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
        if (code == MPI_SUCCESS)
            base[0] = base[bytes / 2] = base[bytes - 1] = 1;
        MPI_Error_string(code, text, &len);
        if (rank == size - 1)
            printf("%s: %s\n", argv[i], code == MPI_SUCCESS ? "made" : text);
    }
    MPI_Finalize();
}
