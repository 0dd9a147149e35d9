// A bad argument, or a call outside its epoch, gives the right class and changes nothing.
// ranks: 1 2
#include "windows.h"

static int data[4] = {1, 2, 3, 4};

static void add(void *in, void *inout, int *len, MPI_Datatype *type) {
    (void)in, (void)inout, (void)len, (void)type;
}

static int put(int count, int target, MPI_Aint disp, MPI_Win win) {
    return MPI_Put(data, count, MPI_INT, target, disp, count, MPI_INT, win);
}

static int accumulate(MPI_Datatype type, MPI_Op op, MPI_Win win) {
    return MPI_Accumulate(data, 1, type, right, 0, 1, type, op, win);
}

static void bad_arguments(MPI_Win win) {
    MPI_Datatype backwards;
    MPI_Op own;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards), MPI_Op_create(add, 1, &own);
    MPI_Win_fence(0, win);
    CHECK_CLASS(put(1, size, 0, win), MPI_ERR_RANK);
    CHECK_CLASS(put(-1, right, 0, win), MPI_ERR_COUNT);
    CHECK_CLASS(put(1, right, -4, win), MPI_ERR_DISP);
    CHECK_CLASS(put(3, right, 0, win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(put(1, right, 5, win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(put(1, right, INTPTR_MAX, win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Put(NULL, 1, MPI_INT, right, 0, 1, MPI_INT, win), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Put(data, 2, MPI_INT, right, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Get(data, 1, MPI_INT, right, 0, 2, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Put(data, 2, MPI_INT, right, 4, 1, backwards, win), MPI_ERR_TYPE);
    MPI_Type_commit(&backwards);
    CHECK_CLASS(MPI_Put(data, 2, MPI_INT, right, 0, 1, backwards, win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(accumulate(MPI_INT, own, win), MPI_ERR_OP);
    CHECK_CLASS(accumulate(MPI_INT, MPI_NO_OP, win), MPI_ERR_OP);
    CHECK_CLASS(accumulate(MPI_FLOAT, MPI_BAND, win), MPI_ERR_OP);
    CHECK_CLASS(MPI_Accumulate(data, 3, MPI_CHAR, right, 0, 1, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Fetch_and_op(data, data + 2, backwards, right, 4, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Compare_and_swap(data, data, data + 1, MPI_FLOAT, right, 0, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Win_fence(MPI_MODE_NOCHECK, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_lock(7, right, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_CLASS(MPI_Win_post(MPI_GROUP_NULL, 0, win), MPI_ERR_GROUP);
    CHECK_CLASS(MPI_Win_attach(win, data, 4), MPI_ERR_RMA_FLAVOR);
    CHECK_EQ(put(1, MPI_PROC_NULL, 99, win), MPI_SUCCESS);
    CHECK_EQ(put(0, right, 99, win), MPI_SUCCESS);
    CHECK_EQ(MPI_Accumulate(NULL, 0, MPI_BYTE, right, 0, 0, MPI_BYTE, MPI_SUM, win), MPI_SUCCESS);
    CHECK_EQ(MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, NULL, 0, MPI_DATATYPE_NULL, right, 0, 0,
                                MPI_DATATYPE_NULL, MPI_SUM, win),
             MPI_SUCCESS);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Type_free(&backwards), MPI_Op_free(&own);
}

#define OUT_OF_TURN(call) CHECK_CLASS(call, MPI_ERR_RMA_SYNC)

static void bad_epochs(MPI_Win win) {
    int flag;
    OUT_OF_TURN(put(1, right, 0, win));
    OUT_OF_TURN(MPI_Win_unlock(right, win));
    OUT_OF_TURN(MPI_Win_unlock_all(win));
    OUT_OF_TURN(MPI_Win_flush(right, win));
    OUT_OF_TURN(MPI_Win_flush_all(win));
    OUT_OF_TURN(MPI_Win_complete(win));
    OUT_OF_TURN(MPI_Win_wait(win));
    OUT_OF_TURN(MPI_Win_test(win, &flag));

    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
    OUT_OF_TURN(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win));
    OUT_OF_TURN(MPI_Win_lock_all(0, win));
    OUT_OF_TURN(MPI_Win_start(MPI_GROUP_EMPTY, 0, win));
    OUT_OF_TURN(MPI_Win_fence(0, win));
    OUT_OF_TURN(MPI_Win_free(&win));
    if (size > 1)
        OUT_OF_TURN(put(1, rank, 0, win));
    CHECK_EQ(MPI_Win_unlock(right, win), MPI_SUCCESS);

    MPI_Win_lock_all(0, win);
    OUT_OF_TURN(MPI_Win_unlock(right, win));
    CHECK_EQ(MPI_Win_unlock_all(win), MPI_SUCCESS);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    OUT_OF_TURN(MPI_Win_post(MPI_GROUP_EMPTY, 0, win));
    OUT_OF_TURN(MPI_Win_start(MPI_GROUP_EMPTY, 0, win));
    OUT_OF_TURN(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win));
    OUT_OF_TURN(put(1, right, 0, win));
    CHECK_EQ(MPI_Win_complete(win), MPI_SUCCESS);
    CHECK_EQ(MPI_Win_wait(win), MPI_SUCCESS);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    for (int flavor = CREATE; flavor <= SHARED; flavor++) {
        struct window it = open_window(flavor, 2 * sizeof(int));
        MPI_Win_set_errhandler(it.win, MPI_ERRORS_RETURN);
        bad_arguments(it.win);
        bad_epochs(it.win);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(((int *)it.base)[0] == 0 && ((int *)it.base)[1] == 0);
        close_window(&it);
    }
    MPI_Finalize();
}
