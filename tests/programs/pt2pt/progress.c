// A rank that loops on calls that succeed at once still serves its other transfers. Rank 1 loops
// until rank 0, which is blocked on one of those, says through a file that it has got on.
// ranks: 2
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "messages.h"

enum { AWAITED, SPARE, SUPPLY = 1000 };

static int one;
static MPI_Request finished, persistent;

static void eager_send(void) { MPI_Send(&one, 1, MPI_INT, 0, SPARE, WORLD); }
static void buffered_send(void) { MPI_Bsend(&one, 1, MPI_INT, 0, SPARE, WORLD); }

static void send_and_wait(void) {
    MPI_Request request;
    MPI_Isend(&one, 1, MPI_INT, 0, SPARE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void send_and_free(void) {
    MPI_Request request;
    MPI_Isend(&one, 1, MPI_INT, 0, SPARE, WORLD, &request);
    MPI_Request_free(&request);
}

static void start_and_wait(void) {
    MPI_Start(&persistent);
    MPI_Waitall(1, &persistent, MPI_STATUSES_IGNORE);
}

static void receive(void) { MPI_Recv(&one, 1, MPI_INT, 0, SPARE, WORLD, MPI_STATUS_IGNORE); }
static void probe(void) { MPI_Probe(0, SPARE, WORLD, MPI_STATUS_IGNORE); }

static void iprobe(void) {
    int flag;
    MPI_Iprobe(0, SPARE, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(flag);
}

static void matched_receive(void) {
    MPI_Message message;
    MPI_Mprobe(0, SPARE, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&one, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

static void receive_and_waitany(void) {
    MPI_Request request;
    int index;
    MPI_Irecv(&one, 1, MPI_INT, 0, SPARE, WORLD, &request);
    MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
}

static void get_status(void) {
    int flag;
    MPI_Request_get_status(finished, &flag, MPI_STATUS_IGNORE);
    CHECK(flag);
}

static void cancel(void) {
    MPI_Request request;
    MPI_Irecv(&one, 1, MPI_INT, 0, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void exchange_with_self(void) {
    MPI_Sendrecv_replace(&one, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void send_to_nobody(void) { MPI_Send(&one, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD); }

static void receive_from_nobody(void) {
    MPI_Recv(&one, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

static void wait_for_nothing(void) { MPI_Wait(&(MPI_Request){MPI_REQUEST_NULL}, MPI_STATUS_IGNORE); }

static void test_nothing(void) {
    int count;
    MPI_Testsome(0, NULL, &count, NULL, MPI_STATUSES_IGNORE);
}

#define KIND(function) {#function, function}
static const struct kind {
    const char *name;
    void (*call)(void);
} KINDS[] = {
    KIND(eager_send),       KIND(buffered_send),       KIND(send_and_wait),
    KIND(send_and_free),    KIND(start_and_wait),      KIND(receive),
    KIND(probe),            KIND(iprobe),              KIND(matched_receive),
    KIND(get_status),       KIND(receive_and_waitany), KIND(cancel),
    KIND(send_to_nobody),   KIND(receive_from_nobody), KIND(exchange_with_self),
    KIND(wait_for_nothing), KIND(test_nothing),
};

// Receives the peer's spare messages, of which the last is empty.
static void drain(void) {
    MPI_Status status;
    MPI_Send(NULL, 0, MPI_INT, 1 - rank, SPARE, WORLD);
    do
        MPI_Recv(&one, 1, MPI_INT, 1 - rank, SPARE, WORLD, &status);
    while (describes(&status, 1 - rank, SPARE, 1));
}

// The file exists from when rank 1 starts to loop until rank 0's transfer is over. The data has
// gaps, so that the receiver cannot fetch it without the sender's help.
static void try_kind(const struct kind *kind, const char *file, MPI_Datatype gappy, int sender) {
    static int data[2 * LARGE];
    MPI_Request request;
    memset(data, rank == sender, sizeof data);
    for (int i = 0; rank == 0 && i < SUPPLY; i++)
        MPI_Send(&one, 1, MPI_INT, 1, SPARE, WORLD);
    MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, AWAITED, NULL, 0, MPI_INT, 1 - rank, AWAITED, WORLD,
                 MPI_STATUS_IGNORE);
    while (rank == 0 && access(file, F_OK) != 0)
        usleep(200);
    if (rank == sender)
        MPI_Isend(data, 1, gappy, 1 - rank, AWAITED, WORLD, &request);
    else
        MPI_Irecv(data, 1, gappy, 1 - rank, AWAITED, WORLD, &request);
    if (rank == 1) {
        close(creat(file, 0600));
        for (int calls = 0; access(file, F_OK) == 0; calls++) {
            check_that(calls < SUPPLY, __FILE__, __LINE__, "%s starves rank 0", kind->name);
            kind->call();
            usleep(30 * calls); // Ever longer, so that a busy machine cannot use up the supply.
        }
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        unlink(file);
    CHECK_EQ(data[2 * LARGE - 2], 0x01010101);
    drain();
}

int main(void) {
    char folder[] = "/tmp/progress-XXXXXX", file[64];
    MPI_Datatype gappy;
    MPI_Init(NULL, NULL);
    join_ring();
    CHECK(rank == 1 || mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, WORLD);
    sprintf(file, "%s/looping", folder);
    MPI_Type_vector(LARGE, 1, 2, MPI_INT, &gappy);
    MPI_Type_commit(&gappy);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Send_init(&one, 1, MPI_INT, 0, SPARE, WORLD, &persistent);
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &finished);

    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++)
        for (int sender = 0; sender < 2; sender++)
            try_kind(&KINDS[kind], file, gappy, sender);

    MPI_Wait(&finished, MPI_STATUS_IGNORE);
    MPI_Request_free(&persistent);
    MPI_Type_free(&gappy);
    CHECK(rank == 1 || rmdir(folder) == 0);
    return MPI_Finalize();
}
