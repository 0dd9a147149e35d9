// The predefined attributes describe the job, and cannot be changed.
// ranks: 3
#include "../comm/world.h"
#include <limits.h>

static int fact(int key) {
    int *value, found;
    MPI_Attr_get(MPI_COMM_WORLD, key, &value, &found);
    CHECK(found);
    return *value;
}

int main(void) {
    int added, key = MPI_TAG_UB;
    MPI_Init(NULL, NULL);
    CHECK_EQ(fact(MPI_TAG_UB), INT_MAX);
    CHECK_EQ(fact(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQ(fact(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQ(fact(MPI_WTIME_IS_GLOBAL), 0);
    CHECK_EQ(fact(MPI_APPNUM), 0);
    CHECK(fact(MPI_UNIVERSE_SIZE) >= 3);
    CHECK_EQ(fact(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    MPI_Add_error_class(&added);
    CHECK_EQ(fact(MPI_LASTUSEDCODE), added);

    return_errors();
    CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, MPI_TAG_UB), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_free_keyval(&key), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL, &key), MPI_ERR_ARG);
    MPI_Finalize();
}
