// A window has a group, a name, hints, an error handler and an integer form.
// ranks: 2
#include "windows.h"

static MPI_Win blamed;
static int last_class;

static void note(MPI_Win *win, int *code, ...) {
    blamed = *win, last_class = check_class_of(*code);
}

static int hint_is(MPI_Win win, const char *key, const char *expected) {
    MPI_Info info;
    char value[64] = "";
    int room = sizeof value, found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &room, value, &found);
    MPI_Info_free(&info);
    return strcmp(value, expected) == 0;
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    const int flavors[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED,
                           MPI_WIN_FLAVOR_DYNAMIC};
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
        struct window it = open_window(flavor, 8);
        int *kind, flag, len;
        MPI_Win_get_attr(it.win, MPI_WIN_CREATE_FLAVOR, &kind, &flag);
        CHECK_EQ(*kind, flavors[flavor]);
        CHECK_EQ(MPI_Win_fromint(MPI_Win_toint(it.win)), it.win);

        MPI_Group group;
        MPI_Win_get_group(it.win, &group), MPI_Group_size(group, &len), MPI_Group_free(&group);
        CHECK_EQ(len, size);

        char name[MPI_MAX_OBJECT_NAME];
        MPI_Win_set_name(it.win, "halo  "), MPI_Win_get_name(it.win, name, &len);
        CHECK(len == 4 && strcmp(name, "halo") == 0);

        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "no_locks", "true"), MPI_Info_set(info, "accumulate_ordering", "odd");
        CHECK(hint_is(it.win, "no_locks", "false"));
        MPI_Win_set_info(it.win, info), MPI_Info_free(&info);
        CHECK(hint_is(it.win, "no_locks", "true"));
        CHECK(hint_is(it.win, "accumulate_ordering", "rar,raw,war,waw"));

        MPI_Errhandler handler;
        MPI_Win_get_errhandler(it.win, &handler);
        CHECK_EQ(handler, MPI_ERRORS_ARE_FATAL);
        MPI_Win_create_errhandler(note, &handler);
        MPI_Win_set_errhandler(it.win, handler), MPI_Errhandler_free(&handler);
        MPI_Win_complete(it.win);
        CHECK(blamed == it.win && last_class == MPI_ERR_RMA_SYNC);
        MPI_Win_call_errhandler(it.win, MPI_ERR_OTHER);
        CHECK_EQ(last_class, MPI_ERR_OTHER);
        close_window(&it);
    }
    MPI_Finalize();
}
