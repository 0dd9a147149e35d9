// Two groups meet at a published port; a closed port, a wrong name and a timeout are errors.
// ranks: 2 4
#include "../comm/world.h"

static char port[MPI_MAX_PORT_NAME];
static MPI_Info brief, none = MPI_INFO_NULL;

static void serve(MPI_Comm half, MPI_Comm *other) {
    int is_root = rank_in(half) == 0;
    if (is_root) {
        MPI_Open_port(none, port);
        MPI_Publish_name("meeting point", none, port);
        CHECK_CLASS(MPI_Publish_name("meeting point", none, "other"), MPI_ERR_SERVICE);
        CHECK_CLASS(MPI_Unpublish_name("meeting point", none, "other"), MPI_ERR_SERVICE);
    }
    CHECK_CLASS(MPI_Comm_accept(port, brief, 0, half, other), MPI_ERR_PORT);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(MPI_Comm_accept(port, none, 0, half, other), MPI_SUCCESS);
    if (is_root) {
        CHECK_EQ(MPI_Unpublish_name("meeting point", none, port), MPI_SUCCESS);
        CHECK_EQ(MPI_Close_port(port), MPI_SUCCESS);
        CHECK_CLASS(MPI_Close_port(port), MPI_ERR_PORT);
    }
    MPI_Barrier(*other);
}

static void call(MPI_Comm half, MPI_Comm *other) {
    char wrong[MPI_MAX_PORT_NAME];
    MPI_Comm nothing;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Lookup_name("meeting point", none, port);
    // This caller has given up by the time that the server accepts, so it must be passed over.
    CHECK_CLASS(MPI_Comm_connect(port, brief, 0, half, other), MPI_ERR_PORT);
    MPI_Barrier(MPI_COMM_WORLD);
    char *secret = strchr(strcpy(wrong, port), '/') + 1;
    *secret = *secret == '0' ? '1' : '0';
    CHECK_CLASS(MPI_Comm_connect(wrong, none, 0, half, other), MPI_ERR_PORT);
    CHECK_CLASS(MPI_Comm_connect("no port", none, 0, half, other), MPI_ERR_PORT);
    CHECK_EQ(MPI_Comm_connect(strcat(port, "\r\n"), none, 0, half, other), MPI_SUCCESS);
    MPI_Barrier(*other);
    CHECK_CLASS(MPI_Lookup_name("meeting point", none, wrong), MPI_ERR_NAME);
    CHECK_CLASS(MPI_Comm_connect(port, none, 0, half, &nothing), MPI_ERR_PORT);
}

int main(void) {
    MPI_Comm half, other;
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Info_create(&brief);
    MPI_Info_set(brief, "timeout", "0.05");
    int is_client = rank_in(MPI_COMM_WORLD) % 2;
    MPI_Comm_split(MPI_COMM_WORLD, is_client, 0, &half);
    (is_client ? call : serve)(half, &other);
    CHECK_EQ(sum_over(other, is_client), is_client ? 0 : size_of(half));
    MPI_Comm_disconnect(&other);
    CHECK_EQ(other, MPI_COMM_NULL);
    MPI_Finalize();
}
