// Two ranks trade an address. Rank 0 says whether the kernel lets it read rank 1's memory there.
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct {
        pid_t pid;
        struct iovec place;
    } other = {getpid(), {&rank, sizeof rank}};
    if (rank == 1) {
        MPI_Send(&other, sizeof other, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&other, sizeof other, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        struct iovec here = {&copy, sizeof copy};
        puts(process_vm_readv(other.pid, &here, 1, &other.place, 1, 0) > 0 ? "readable" : "private");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
