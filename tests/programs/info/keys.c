// Info objects work before MPI_Init, while it runs and after MPI_Finalize, and refuse bad keys.
// ranks: 2
#include "../comm/world.h"

static void exercise(void) {
    MPI_Info info, copy;
    char text[MPI_MAX_INFO_KEY] = "untouched";
    int number = 0, found;
    MPI_Info_create(&info);
    MPI_Info_set(info, "one", "first");
    MPI_Info_set(info, "two", "\xff is no UTF-8");
    MPI_Info_set(info, "one", "replaced");
    MPI_Info_get_string(info, "one", &number, text, &found);
    CHECK(found && number == 9 && strcmp(text, "untouched") == 0);
    number = 4;
    MPI_Info_get_string(info, "one", &number, text, &found);
    CHECK(number == 9 && strcmp(text, "rep") == 0);
    MPI_Info_get(info, "one", 4, text, &found);
    CHECK(strcmp(text, "repl") == 0);
    MPI_Info_get_valuelen(info, "one", &number, &found);
    CHECK_EQ(number, 8);
    MPI_Info_get_valuelen(info, "ONE", &number, &found);
    CHECK(!found);

    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "one");
    MPI_Info_get_nkeys(info, &number);
    CHECK_EQ(number, 1);
    MPI_Info_get_nthkey(copy, 1, text);
    CHECK(has_hint(copy, text, "\xff is no UTF-8") && has_hint(copy, "one", "replaced"));
    CHECK_EQ(MPI_Info_fromint(MPI_Info_toint(copy)), copy);
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
    CHECK_EQ(info, MPI_INFO_NULL);

    MPI_Info_create_env(3, (char *[]){"program", "a", "b", NULL}, &info);
    CHECK(has_hint(info, "command", "program") && has_hint(info, "argv", "a b"));
    CHECK(has_hint(info, "maxprocs", "2"));
    MPI_Info_free(&info);
}

static void bad_input(void) {
    MPI_Info info, environment = MPI_INFO_ENV;
    char text[MPI_MAX_INFO_VAL + 2] = {0};
    int number;
    return_errors();
    MPI_Info_create(&info);
    CHECK_CLASS(MPI_Info_set(info, "", "x"), MPI_ERR_INFO_KEY);
    memset(text, 'x', MPI_MAX_INFO_KEY);
    CHECK_CLASS(MPI_Info_set(info, text, "x"), MPI_ERR_INFO_KEY);
    memset(text, 'x', MPI_MAX_INFO_VAL + 1);
    CHECK_CLASS(MPI_Info_set(info, "key", text), MPI_ERR_INFO_VALUE);
    CHECK_CLASS(MPI_Info_set(info, "key", NULL), MPI_ERR_INFO_VALUE);
    CHECK_CLASS(MPI_Info_delete(info, "key"), MPI_ERR_INFO_NOKEY);
    CHECK_CLASS(MPI_Info_get_nthkey(info, 0, text), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_get(info, "key", -1, text, &number), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_get_nkeys(MPI_INFO_NULL, &number), MPI_ERR_INFO);
    CHECK_CLASS(MPI_Info_set(MPI_INFO_ENV, "key", "x"), MPI_ERR_INFO);
    CHECK_CLASS(MPI_Info_free(&environment), MPI_ERR_INFO);
    MPI_Info_free(&info);
}

int main(int argc, char **argv) {
    exercise();
    MPI_Init(&argc, &argv);
    exercise();
    CHECK(has_hint(MPI_INFO_ENV, "command", argv[0]));
    bad_input();
    MPI_Finalize();
    exercise();
}
