// What the library says of its ABI is true, and handles survive a trip through an int.
// ranks: 1
#include <string.h>

#include "../check.h"

static const char *value_of(MPI_Info info, const char *key) {
    static char value[16];
    int room = sizeof value, flag;
    MPI_Info_get_string(info, key, &room, value, &flag);
    CHECK(flag);
    return value;
}

static int size_of(MPI_Datatype datatype) {
    int size;
    MPI_Type_size(datatype, &size);
    return size;
}

static void fortran(void) {
    MPI_Info info;
    MPI_Abi_get_fortran_info(&info);
    CHECK_EQ(atoi(value_of(info, "mpi_logical_size")), size_of(MPI_LOGICAL));
    CHECK_EQ(atoi(value_of(info, "mpi_integer_size")), size_of(MPI_INTEGER));
    CHECK_EQ(atoi(value_of(info, "mpi_real_size")), size_of(MPI_REAL));
    CHECK_EQ(atoi(value_of(info, "mpi_double_precision_size")), size_of(MPI_DOUBLE_PRECISION));
    CHECK(!strcmp(value_of(info, "mpi_complex32_supported"), "true"));
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);

    int yes = -1, no = -1, is_set;
    MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &is_set);
    CHECK(is_set && yes == 1 && no == 0);
    CHECK_CLASS(MPI_Abi_get_fortran_booleans(3, &yes, &no, &is_set), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no), MPI_ERR_ABI);
}

static void integers(void) {
    CHECK_EQ(MPI_Comm_fromint(MPI_Comm_toint(MPI_COMM_SELF)), MPI_COMM_SELF);
    CHECK_EQ(MPI_Type_fromint(MPI_Type_toint(MPI_INT)), MPI_INT);
    CHECK_EQ(MPI_Op_fromint(MPI_Op_toint(MPI_OP_NULL)), MPI_OP_NULL);
    CHECK_EQ(MPI_Errhandler_fromint(MPI_Errhandler_toint(MPI_ERRORS_ABORT)), MPI_ERRORS_ABORT);
    CHECK_EQ(MPI_Message_fromint(MPI_Message_toint(MPI_MESSAGE_NO_PROC)), MPI_MESSAGE_NO_PROC);
    for (int reuse = 0; reuse < 10; reuse++) {
        MPI_Request request;
        MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        int number = MPI_Request_toint(request);
        CHECK(number >= 4096);
        CHECK(MPI_Request_fromint(number) == request && PMPI_Request_fromint(number) == request);
        MPI_Request_free(&request);
        request = MPI_Request_fromint(number);
        CHECK_CLASS(MPI_Start(&request), MPI_ERR_REQUEST);
    }
}

int main(void) {
    int major, minor;
    MPI_Info info;
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == 1 && minor == 0);
    MPI_Abi_get_info(&info);
    CHECK_EQ(atoi(value_of(info, "mpi_aint_size")), sizeof(MPI_Aint));
    CHECK_EQ(atoi(value_of(info, "mpi_count_size")), sizeof(MPI_Count));
    CHECK_EQ(atoi(value_of(info, "mpi_offset_size")), sizeof(MPI_Offset));
    MPI_Info_free(&info);

    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    fortran();
    integers();
    MPI_Finalize();
}
