// Arguments that call for more memory than there is give MPI_ERR_NO_MEM, and the program goes on.
// ranks: 1
#include <limits.h>
#include <sys/resource.h>

#include "../check.h"

static const MPI_Count vast = (MPI_Count)1 << 50;

static void add(void *in, void *inout, int *len, MPI_Datatype *datatype) {
    (void)len, (void)datatype;
    *(int *)inout += *(int *)in;
}

static int vast_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
    (void)datatype, (void)state;
    *extent = vast;
    return MPI_SUCCESS;
}

static int reduce_with_extent(MPI_Aint extent, int *sum) {
    MPI_Datatype padded;
    MPI_Op op;
    MPI_Type_create_resized(MPI_INT, 0, extent, &padded);
    MPI_Type_commit(&padded);
    MPI_Op_create(add, 1, &op);
    return MPI_Reduce_local(&(int){2}, sum, 1, padded, op);
}

int main(void) {
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Request request;
    MPI_File file;
    int value = 3;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    // The answers must not depend on the host's memory, or on how freely its kernel promises more.
    CHECK_EQ(setrlimit(RLIMIT_DATA, &(struct rlimit){1 << 30, 1 << 30}), 0);

    CHECK_CLASS(reduce_with_extent(vast, &value), MPI_ERR_NO_MEM);
    CHECK_CLASS(reduce_with_extent(1 << 27, &value), MPI_SUCCESS);
    CHECK_EQ(value, 5);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    CHECK_CLASS(MPI_Bsend_c(&value, vast, MPI_INT, 0, 0, self), MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_Sendrecv_replace_c(&value, vast, MPI_INT, 0, 0, 0, 0, self, MPI_STATUS_IGNORE),
                MPI_ERR_NO_MEM);
    CHECK_CLASS(MPI_Psend_init(&value, INT_MAX, 0, MPI_INT, 0, 0, self, MPI_INFO_NULL, &request),
                MPI_ERR_NO_MEM);

    MPI_Register_datarep("vast", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, vast_extent, NULL);
    CHECK_EQ(MPI_File_open(self, "/dev/null", MPI_MODE_RDWR, MPI_INFO_NULL, &file), MPI_SUCCESS);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "vast", MPI_INFO_NULL), MPI_ERR_NO_MEM);
    MPI_File_close(&file);
    MPI_Finalize();
}
