// A message of more than 2 GiB arrives whole, and its status can count it.
// ranks: 2
// ignore: needs 3 GiB of memory
// timeout: 120
#include "messages.h"

int main(void) {
    MPI_Init(NULL, NULL);
    join_ring();
    // The sender's pages stay unmapped but for these marks, so only the receiver needs the memory.
    const MPI_Count len = (1LL << 31) + 4099, step = 99999989;
    unsigned char *data = calloc(len, 1);
    CHECK(data);
    if (rank == 0) {
        for (MPI_Count i = len - 1; i >= 0; i -= step)
            data[i] = 1 + i / step;
        MPI_Send_c(data, len, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Status status;
        MPI_Count count;
        MPI_Recv_c(data, len, MPI_BYTE, 0, 0, WORLD, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &count);
        CHECK_EQ(count, len);
        for (MPI_Count i = len - 1; i >= 0; i -= step)
            CHECK(data[i] == 1 + i / step && data[i - 1] == 0);
    }
    free(data);
    MPI_Finalize();
}
