// Control variables show the settings in force, and one that is written before MPI_Init has effect.
// ranks: 2
// flags: --mca btl_self_eager_limit 2k --mca coll_tuned_bcast_algorithm chain
#include "tool.h"

static MPI_T_enum choices;
static int scope;

static MPI_T_cvar_handle control(const char *name, MPI_Datatype expected) {
    int index, count;
    MPI_Datatype type;
    MPI_T_cvar_handle handle;
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &type, &choices, NULL, NULL, NULL, &scope));
    CHECK_EQ(type, expected);
    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    CHECK_EQ(count, type == MPI_CHAR ? 4096 : 1);
    return handle;
}

static int is_eager(int bytes) {
    static char from[8192], into[8192];
    int is_complete;
    MPI_Request request;
    MPI_Isend(from, bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
    MPI_Recv(into, bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return is_complete;
}

int main(void) {
    char text[5000];
    int number, items, len = sizeof text;
    MPI_Count wide;
    start_tool(MPI_THREAD_SINGLE);

    MPI_T_cvar_handle algorithm = control("coll_tuned_bcast_algorithm", MPI_INT);
    OK(MPI_T_cvar_read(algorithm, &number));
    OK(MPI_T_enum_get_item(choices, number, &items, text, &len));
    CHECK(!strcmp(text, "chain") && items == number);
    OK(MPI_T_enum_get_info(choices, &items, NULL, NULL));
    CHECK_EQ(MPI_T_enum_get_item(choices, items, NULL, NULL, NULL), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQ(MPI_T_cvar_write(algorithm, &items), MPI_T_ERR_INVALID);
    CHECK_EQ(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &items, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

    MPI_T_cvar_handle memory = control("pml_ob1_unexpected_limit", MPI_COUNT);
    OK(MPI_T_cvar_write(memory, &(MPI_Count){5LL << 30}));
    MPI_T_cvar_handle limit = control("btl_self_eager_limit", MPI_INT);
    CHECK(scope == MPI_T_SCOPE_ALL_EQ && choices == MPI_T_ENUM_NULL);
    OK(MPI_T_cvar_read(limit, &number));
    CHECK_EQ(number, 2048);
    OK(MPI_T_cvar_write(limit, &(int){4096}));
    CHECK_EQ(MPI_T_cvar_write(limit, &(int){-1}), MPI_T_ERR_INVALID);

    MPI_T_cvar_handle coll = control("coll", MPI_CHAR);
    OK(MPI_T_cvar_write(coll, "^han"));
    memset(text, 'x', 4096);
    text[4096] = 0;
    CHECK_EQ(MPI_T_cvar_write(coll, text), MPI_T_ERR_INVALID);

    // The settings outlast the tool. Its handles do not.
    OK(MPI_T_finalize());
    MPI_Init(NULL, NULL);
    CHECK(is_eager(3000) && !is_eager(5000));
    start_tool(MPI_THREAD_SINGLE);
    MPI_T_cvar_handle stale = algorithm;
    limit = control("btl_self_eager_limit", MPI_INT);
    CHECK_EQ(MPI_T_cvar_read(stale, &number), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQ(MPI_T_cvar_write(limit, &(int){8192}), MPI_T_ERR_CVAR_SET_NEVER);
    OK(MPI_T_cvar_read(control("coll", MPI_CHAR), text));
    CHECK(!strcmp(text, "^han"));
    MPI_Finalize();

    OK(MPI_T_cvar_read(control("pml_ob1_unexpected_limit", MPI_COUNT), &wide));
    CHECK_EQ(wide, 5LL << 30);
    OK(MPI_T_cvar_read(limit, &number));
    CHECK_EQ(number, 4096);
    OK(MPI_T_cvar_handle_free(&limit));
    CHECK_EQ(limit, MPI_T_CVAR_HANDLE_NULL);
    CHECK_EQ(MPI_T_cvar_handle_free(&limit), MPI_T_ERR_INVALID_HANDLE);
    OK(MPI_T_finalize());
}
