// Events reach callbacks in order, with their data, before the call returns; a flood's excess is
// counted; and a callback may call MPI, or free its own registration.
// ranks: 2
#include "tool.h"

struct send {
    MPI_Count peer, context, tag, bytes, sequence;
    const char *protocol, *why;
};

static struct send last;
static char protocol[40];
static MPI_T_event_instance stale;
static MPI_Count last_time, dropped;
static int farewells;

static void on_send(MPI_T_event_instance event, MPI_T_event_registration registration,
                    MPI_T_cb_safety safety, void *count) {
    (void)registration;
    MPI_Count time, now, tag;
    int source = -1;
    CHECK_EQ(safety, MPI_T_CB_REQUIRE_NONE);
    OK(MPI_T_event_copy(event, &last));
    OK(MPI_T_event_read(event, 2, &tag));
    CHECK_EQ(tag, last.tag);
    CHECK_EQ(MPI_T_event_read(event, 7, &tag), MPI_T_ERR_INVALID_INDEX);
    snprintf(protocol, sizeof protocol, "%s", last.protocol);
    OK(MPI_T_event_get_source(event, &source));
    OK(MPI_T_event_get_timestamp(event, &time));
    OK(MPI_T_source_get_timestamp(source, &now));
    CHECK(last_time <= time && time <= now);
    last_time = time;
    stale = event;
    ++*(int *)count;
}

static void tally(MPI_T_event_instance event, MPI_T_event_registration registration,
                  MPI_T_cb_safety safety, void *count) {
    (void)event, (void)registration, (void)safety;
    ++*(int *)count;
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)source, (void)safety, (void)data;
    dropped += count;
}

static void farewell(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)safety;
    CHECK_EQ(data, &farewells);
    farewells++;
}

static void send_and_leave(MPI_T_event_instance event, MPI_T_event_registration registration,
                           MPI_T_cb_safety safety, void *count) {
    tally(event, registration, safety, count);
    to_self(2);
    OK(MPI_T_event_handle_free(registration, &farewells, farewell));
    CHECK_EQ(farewells, 0);
}

static void check_is_empty(MPI_Info info) {
    int keys = -1;
    MPI_Info_get_nkeys(info, &keys);
    CHECK_EQ(keys, 0);
    MPI_Info_free(&info);
}

static void descriptions(MPI_T_event_registration registration) {
    int index, elements = 6, sources;
    MPI_Datatype types[7] = {0};
    MPI_Aint places[7];
    MPI_Count ticks;
    MPI_T_source_order order;
    MPI_Info info;
    OK(MPI_T_event_get_index("pml_message_sent", &index));
    OK(MPI_T_event_get_info(index, NULL, NULL, NULL, types, places, &elements, NULL, &info, NULL,
                            NULL, NULL));
    check_is_empty(info);
    CHECK(elements == 7 && types[3] == MPI_COUNT && types[5] == MPI_AINT && !types[6]);
    CHECK_EQ(places[5], (char *)&last.protocol - (char *)&last);
    OK(MPI_T_source_get_num(&sources));
    OK(MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, &order, &ticks, NULL, NULL));
    CHECK(sources == 1 && order == MPI_T_SOURCE_ORDERED && ticks == 1000000000);
    CHECK_EQ(MPI_T_source_get_timestamp(1, &ticks), MPI_T_ERR_INVALID_INDEX);

    OK(MPI_T_event_handle_set_info(registration, MPI_INFO_ENV));
    OK(MPI_T_event_callback_set_info(registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_ENV));
    CHECK_EQ(MPI_T_event_callback_set_info(registration, 1, MPI_INFO_ENV), MPI_T_ERR_INVALID);
    OK(MPI_T_event_handle_get_info(registration, &info));
    check_is_empty(info);
    OK(MPI_T_event_callback_get_info(registration, MPI_T_CB_REQUIRE_NONE, &info));
    check_is_empty(info);
}

static void flood(void) {
    enum { RECEIVES = 70000 };
    static MPI_Request requests[RECEIVES];
    int heard = 0;
    MPI_T_event_registration posted = listen_for("pml_receive_posted", tally, &heard);
    OK(MPI_T_event_set_dropped_handler(posted, on_dropped));
    for (int nth = 0; nth < RECEIVES; nth++)
        MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[nth]);
    MPI_Startall(RECEIVES, requests);
    CHECK(dropped > 0);
    CHECK_EQ(heard + dropped, RECEIVES);
    OK(MPI_T_event_handle_free(posted, NULL, NULL));
    for (int nth = 0; nth < RECEIVES; nth++) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&requests[nth], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[nth]);
    }
}

int main(void) {
    int rank, selections = 0, sends = 0, strict = 0, once = 0;
    start_tool(MPI_THREAD_SINGLE);
    MPI_T_event_registration selection = listen_for("mca_selection", tally, &selections);
    MPI_Init(NULL, NULL);
    CHECK(selections > 0);
    OK(MPI_T_event_handle_free(selection, NULL, NULL));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_T_event_registration send = listen_for("pml_message_sent", on_send, &sends);
    descriptions(send);
    OK(MPI_T_event_register_callback(send, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, &strict,
                                     tally));
    MPI_Sendrecv_replace(&(double){1}, 1, MPI_DOUBLE, 1 - rank, 42, 1 - rank, 42, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    CHECK(sends == 1 && strict == 0 && last.peer == 1 - rank && last.tag == 42 && last.bytes == 8);
    CHECK(!strcmp(protocol, "eager"));
    CHECK_EQ(MPI_T_event_copy(stale, &last), MPI_T_ERR_INVALID_HANDLE);
    OK(MPI_T_event_register_callback(send, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, NULL, NULL));
    to_self(3);
    CHECK(sends == 1 && strict == 3);
    OK(MPI_T_event_handle_free(send, NULL, NULL));
    CHECK_EQ(MPI_T_event_handle_free(send, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

    listen_for("pml_message_sent", send_and_leave, &once);
    to_self(2);
    CHECK(once == 1 && farewells == 1 && strict == 3);
    flood();

    listen_for("pml_message_sent", tally, &once);
    OK(MPI_T_finalize());
    to_self(1);
    CHECK_EQ(once, 1);
    MPI_Finalize();
}
