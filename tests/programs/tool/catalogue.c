// Everything that MPI_T lists is found by its name and is in one category, with no MPI_Init.
// ranks: 1
#include "tool.h"

enum { MOST = 1000 };
static char name[200], help[1000];
static int name_len, help_len, found;
#define TEXTS_ROOM (name_len = sizeof name, help_len = sizeof help)

static void check_texts(void) {
    CHECK_EQ(name_len, strlen(name) + 1);
    CHECK_EQ(help_len, strlen(help) + 1);
    CHECK(name_len > 1 && help_len > 1);
}

static int cvars(void) {
    int count;
    OK(MPI_T_cvar_get_num(&count));
    for (int index = 0; index < count; index++) {
        TEXTS_ROOM;
        OK(MPI_T_cvar_get_info(index, name, &name_len, NULL, NULL, NULL, help, &help_len, NULL,
                               NULL));
        check_texts();
        OK(MPI_T_cvar_get_index(name, &found));
        CHECK_EQ(found, index);
    }
    CHECK_EQ(MPI_T_cvar_get_info(count, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
             MPI_T_ERR_INVALID_INDEX);
    CHECK_EQ(MPI_T_cvar_get_index("nothing", &found), MPI_T_ERR_INVALID_NAME);
    return count;
}

static int pvars(void) {
    int count, kind, readonly, continuous, atomic;
    MPI_Datatype type;
    OK(MPI_T_pvar_get_num(&count));
    for (int index = 0; index < count; index++) {
        TEXTS_ROOM;
        OK(MPI_T_pvar_get_info(index, name, &name_len, NULL, &kind, &type, NULL, help, &help_len,
                               NULL, &readonly, &continuous, &atomic));
        check_texts();
        CHECK_EQ(type, MPI_UNSIGNED_LONG_LONG);
        int is_level = kind == MPI_T_PVAR_CLASS_LEVEL;
        CHECK(readonly == is_level && continuous == is_level && atomic == !is_level);
        OK(MPI_T_pvar_get_index(name, kind, &found));
        CHECK_EQ(found, index);
        CHECK_EQ(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_TIMER, &found),
                 MPI_T_ERR_INVALID_NAME);
    }
    return count;
}

static int events(void) {
    int count;
    OK(MPI_T_event_get_num(&count));
    for (int index = 0; index < count; index++) {
        int elements = 0, items;
        MPI_T_enum names;
        TEXTS_ROOM;
        OK(MPI_T_event_get_info(index, name, &name_len, NULL, NULL, NULL, &elements, &names, NULL,
                                help, &help_len, NULL));
        check_texts();
        OK(MPI_T_event_get_index(name, &found));
        CHECK_EQ(found, index);
        OK(MPI_T_enum_get_info(names, &items, NULL, NULL));
        CHECK_EQ(items, elements);
    }
    return count;
}

static void categories(const int totals[3]) {
    static int seen[4][MOST];
    int count, members[MOST], before, after;
    int (*const list[4])(int, int, int *) = {MPI_T_category_get_cvars, MPI_T_category_get_pvars,
                                             MPI_T_category_get_events,
                                             MPI_T_category_get_categories};
    OK(MPI_T_category_changed(&before));
    OK(MPI_T_category_get_num(&count));
    for (int index = 0; index < count; index++) {
        int sizes[4];
        TEXTS_ROOM;
        OK(MPI_T_category_get_info(index, name, &name_len, help, &help_len, &sizes[0], &sizes[1],
                                   &sizes[3]));
        OK(MPI_T_category_get_num_events(index, &sizes[2]));
        check_texts();
        OK(MPI_T_category_get_index(name, &found));
        CHECK_EQ(found, index);
        for (int kind = 0; kind < 4; kind++) {
            members[1] = -1;
            OK(list[kind](index, 1, members));
            CHECK_EQ(members[1], -1);
            OK(list[kind](index, MOST, members));
            for (int nth = 0; nth < sizes[kind]; nth++)
                seen[kind][members[nth]]++;
        }
    }
    for (int kind = 0; kind < 3; kind++)
        for (int index = 0; index < totals[kind]; index++)
            CHECK_EQ(seen[kind][index], 1);
    OK(MPI_T_category_get_index("btl_tcp", &found));
    CHECK_EQ(seen[3][found], 1);
    OK(MPI_T_category_get_index("btl", &found));
    CHECK_EQ(seen[3][found], 0);
    CHECK_EQ(MPI_T_category_get_cvars(-1, 1, members), MPI_T_ERR_INVALID_INDEX);
    OK(MPI_T_category_changed(&after));
    CHECK_EQ(after, before);
}

static void short_buffers(void) {
    OK(MPI_T_category_get_index("btl_tcp", &found));
    for (int room = 0; room < 10; room++) {
        char text[] = "##########";
        name_len = room;
        OK(MPI_T_category_get_info(found, text, &name_len, NULL, NULL, NULL, NULL, NULL));
        CHECK_EQ(name_len, sizeof "btl_tcp");
        CHECK_EQ(text[room], '#');
        CHECK(room == 0 || (!strncmp(text, "btl_tcp", room - 1) && (int)strlen(text) < room));
    }
}

int main(void) {
    CHECK_EQ(MPI_T_cvar_get_num(&found), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    start_tool(MPI_THREAD_SINGLE);
    start_tool(MPI_THREAD_SINGLE);
    OK(MPI_T_finalize());

    int totals[3] = {cvars(), pvars(), events()};
    CHECK(totals[0] > 0 && totals[1] > 0 && totals[2] > 0);
    categories(totals);
    short_buffers();
    CHECK_EQ(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);

    OK(MPI_T_finalize());
    CHECK_EQ(MPI_T_pvar_get_num(&found), MPI_T_ERR_NOT_INITIALIZED);
    MPI_Error_string(MPI_T_ERR_NOT_INITIALIZED, help, &help_len);
    CHECK(strstr(help, "call MPI_T_init_thread"));
}
