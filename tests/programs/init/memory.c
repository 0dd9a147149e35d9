// MPI_Alloc_mem aligns as asked, and a bad size or address is an error.
// ranks: 1
#include <string.h>

#include "../check.h"

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    char *memory;
    for (int size = 0; size < 3000; size += 1000) {
        CHECK_CLASS(MPI_Alloc_mem(size, info, &memory), MPI_SUCCESS);
        CHECK_EQ((uintptr_t)memory % 65536, 0);
        memset(memory, 1, size);
        CHECK_CLASS(MPI_Free_mem(memory), MPI_SUCCESS);
    }
    CHECK_CLASS(MPI_Free_mem(memory), MPI_ERR_BASE);
    CHECK_CLASS(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM);
    MPI_Info_free(&info);
    MPI_Finalize();
}
