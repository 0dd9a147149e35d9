// The standard's classes have texts, old codes keep their class, and added ones come and go.
// ranks: 1
#include <string.h>

#include "../check.h"

static const char *text_of(int code) {
    static char text[MPI_MAX_ERROR_STRING];
    int len;
    CHECK_EQ(MPI_Error_string(code, text, &len), MPI_SUCCESS);
    return text;
}

int main(void) {
    for (int class = MPI_SUCCESS; class <= MPI_ERR_ABI; class++)
        CHECK(check_class_of(class) == class && strstr(text_of(class), "(MPI_"));
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    int old = MPI_Send(NULL, 0, MPI_INT, 0, -5, MPI_COMM_SELF);
    CHECK(strstr(text_of(old), "tag is -5"));
    for (int i = 0; i < 1000; i++) {
        int code = MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_SELF);
        CHECK(code <= MPI_ERR_LASTCODE && check_class_of(code) == MPI_ERR_RANK);
    }
    CHECK(strcmp(text_of(old), "invalid tag (MPI_ERR_TAG)") == 0);

    int class, code, unused;
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    CHECK(class > MPI_ERR_LASTCODE && code != class && check_class_of(code) == class);
    CHECK(strcmp(text_of(code), "") == 0);
    MPI_Add_error_string(code, "out of tea");
    CHECK(strcmp(text_of(code), "out of tea") == 0);
    CHECK_CLASS(MPI_Add_error_code(code, &unused), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Add_error_string(MPI_ERR_TAG, "mine"), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Remove_error_class(class), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Remove_error_code(code), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_CLASS(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_CLASS(MPI_Remove_error_class(class), MPI_SUCCESS);
    CHECK_CLASS(MPI_Error_class(code, &unused), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Error_class(-1, &unused), MPI_ERR_ARG);
    MPI_Finalize();
}
