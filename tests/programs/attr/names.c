// A name or an error string comes back byte for byte, in any encoding. A long name is cut.
// ranks: 1
#include <string.h>

#include "../check.h"

static MPI_Win win;

static void check_name(const char *given, const char *kept) {
    char names[3][MPI_MAX_OBJECT_NAME];
    int lens[3];
    MPI_Comm_set_name(MPI_COMM_SELF, given);
    MPI_Comm_get_name(MPI_COMM_SELF, names[0], &lens[0]);
    MPI_Type_set_name(MPI_INT, given);
    MPI_Type_get_name(MPI_INT, names[1], &lens[1]);
    MPI_Win_set_name(win, given);
    MPI_Win_get_name(win, names[2], &lens[2]);
    for (int i = 0; i < 3; i++)
        CHECK(strcmp(names[i], kept) == 0 && lens[i] == (int)strlen(kept));
}

int main(void) {
    char text[MPI_MAX_ERROR_STRING], padded[400] = {0}, latin1[400] = {0};
    int len, class;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    check_name("caf\xc3\xa9", "caf\xc3\xa9");
    check_name(" caf\xe9  ", " caf\xe9");
    check_name("   ", "");
    memset(padded, ' ', sizeof padded - 1);
    padded[0] = 'a', padded[sizeof padded - 2] = 'z';
    check_name(padded, "a");

    // A long name leaves an error's sentence room for its advice.
    MPI_Comm_set_name(MPI_COMM_SELF, memset(latin1, 'x', sizeof latin1 - 1));
    MPI_Error_string(MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_SELF), text, &len);
    CHECK(len < 2 * MPI_MAX_OBJECT_NAME && strstr(text, "only rank 0"));

    MPI_Add_error_class(&class);
    CHECK_EQ(MPI_Add_error_string(class, memset(latin1, 0xe9, sizeof latin1 - 1)), MPI_SUCCESS);
    MPI_Error_string(class, text, &len);
    CHECK(strcmp(text, latin1) == 0);
    MPI_Win_free(&win);
    MPI_Finalize();
}
