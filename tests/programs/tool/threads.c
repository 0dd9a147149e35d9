// A tool's thread may sample a program that promised MPI one thread, and threads that all send have
// their events delivered one at a time, with none lost.
// ranks: 1
#include "tool.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MESSAGES = 2000, SENDERS = 3 };
static atomic_int is_over, inside;
static MPI_T_pvar_session session;
static MPI_T_pvar_handle sent;
static long long sampled;
static int heard;

static void *sample(void *unused) {
    MPI_T_pvar_handle early = probe(session, "pml_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    for (int is_last = 0; !is_last; sched_yield()) {
        unsigned long long some;
        is_last = is_over;
        CHECK(value_of(session, early) <= SENDERS);
        OK(MPI_T_pvar_readreset(session, sent, &some));
        sampled += some;
    }
    return unused;
}

static void *send(void *unused) {
    to_self(MESSAGES);
    return unused;
}

static void hear(MPI_T_event_instance event, MPI_T_event_registration registration,
                 MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)safety, (void)data;
    MPI_Count tag;
    CHECK_EQ(inside++, 0);
    OK(MPI_T_event_read(event, 2, &tag));
    heard += tag == 7;
    inside--;
}

int main(void) {
    pthread_t sampler, senders[SENDERS];
    start_tool(MPI_THREAD_MULTIPLE);
    OK(MPI_T_pvar_session_create(&session));
    sent = probe(session, "pml_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    OK(MPI_T_pvar_start(session, sent));
    pthread_create(&sampler, NULL, sample, NULL);
    MPI_Init(NULL, NULL);
    send(NULL);

    MPI_Session threaded;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &threaded);
    MPI_Info_free(&info);
    listen_for("pml_message_sent", hear, NULL);
    for (int nth = 0; nth < SENDERS; nth++)
        pthread_create(&senders[nth], NULL, send, NULL);
    for (int nth = 0; nth < SENDERS; nth++)
        pthread_join(senders[nth], NULL);
    CHECK_EQ(heard, SENDERS * MESSAGES);
    MPI_Session_finalize(&threaded);
    MPI_Finalize();

    is_over = 1;
    pthread_join(sampler, NULL);
    CHECK_EQ(sampled, (SENDERS + 1) * MESSAGES);
    OK(MPI_T_finalize());
}
