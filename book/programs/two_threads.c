// One thread blocks in a receive, and another thread of the same rank sends to it.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *send_later(void *number) {
    sleep(1);
    MPI_Send(number, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    return NULL;
}

int main(void) {
    int provided, sent = 42, received;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    pthread_t sender;
    pthread_create(&sender, NULL, send_later, &sent);
    MPI_Recv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    pthread_join(sender, NULL);
    printf("received %d\n", received);
    MPI_Finalize();
}
