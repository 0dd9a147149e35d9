// A window describes its memory through attributes, and caches the program's own.
// ranks: 1 3
#include "../check.h"

static int deletions;

static int count_deletion(MPI_Win win, int keyval, void *value, void *state) {
    (void)win, (void)keyval, (void)value, (void)state;
    deletions++;
    return MPI_SUCCESS;
}

static void *attribute(MPI_Win win, int keyval) {
    void *value = NULL;
    int flag;
    MPI_Win_get_attr(win, keyval, &value, &flag);
    return flag ? value : NULL;
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    double memory[5] = {0};
    MPI_Win win;
    CHECK_CLASS(MPI_Win_create(memory, -1, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_SIZE);
    CHECK_CLASS(MPI_Win_create_c(memory, 8, 0, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_DISP);

    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    CHECK(attribute(win, MPI_WIN_BASE) == memory);
    CHECK_EQ(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), 40);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_DISP_UNIT), 8);
    CHECK_EQ(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_CREATE);

    int keyval;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyval, NULL);
    MPI_Win_set_attr(win, keyval, &memory[1]);
    CHECK(attribute(win, keyval) == &memory[1]);
    MPI_Win_delete_attr(win, keyval);
    CHECK(attribute(win, keyval) == NULL);
    MPI_Win_set_attr(win, keyval, &memory[2]);
    MPI_Win_free_keyval(&keyval);

    MPI_Win freed = win;
    MPI_Win_free(&win);
    CHECK(win == MPI_WIN_NULL);
    CHECK_EQ(deletions, 2);
    CHECK_CLASS(MPI_Win_free(&freed), MPI_ERR_WIN);
    MPI_Finalize();
}
