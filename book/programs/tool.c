#include <mpi.h>
#include <stdio.h>

static void on_send(MPI_T_event_instance event, MPI_T_event_registration self,
                    MPI_T_cb_safety safety, void *data) {
    struct { MPI_Count peer, context, tag, bytes, sequence; const char *protocol, *why; } send;
    (void)self, (void)safety, (void)data;
    MPI_T_event_copy(event, &send);
    printf("%d bytes: %s\n", (int)send.bytes, send.protocol);
}

int main(void) {
    static char text[3000];
    int index, count, limit = 2048;
    unsigned long long waiting;
    MPI_T_cvar_handle eager_limit;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle queue;
    MPI_T_event_registration sends;
    MPI_Request requests[2];

    MPI_T_init_thread(MPI_THREAD_SINGLE, &count);
    MPI_T_cvar_get_index("btl_self_eager_limit", &index);
    MPI_T_cvar_handle_alloc(index, NULL, &eager_limit, &count);
    MPI_T_cvar_write(eager_limit, &limit);
    MPI_Init(NULL, NULL);

    MPI_T_event_get_index("pml_message_sent", &index);
    MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &sends);
    MPI_T_event_register_callback(sends, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, NULL, on_send);
    MPI_Isend(text, 1000, MPI_CHAR, 0, 0, MPI_COMM_SELF, &requests[0]);
    MPI_Isend(text, 3000, MPI_CHAR, 0, 1, MPI_COMM_SELF, &requests[1]);
    MPI_Probe(0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);

    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_get_index("pml_unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL, &index);
    MPI_T_pvar_handle_alloc(session, index, NULL, &queue, &count);
    MPI_T_pvar_read(session, queue, &waiting);
    printf("%llu bytes wait in the unexpected queue\n", waiting);

    for (int tag = 0; tag < 2; tag++)
        MPI_Recv((char[3000]){0}, 3000, MPI_CHAR, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Finalize();
    MPI_T_finalize();
}
