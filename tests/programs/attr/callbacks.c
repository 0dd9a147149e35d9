// Attributes are copied and deleted through their keys' callbacks, which may fail or call MPI.
// ranks: 1 2
#include "../comm/world.h"

// Values are pointers into this, and each deletion appends its letter to `deleted`.
static char letters[] = "abcdef", deleted[32];
static int verdict = MPI_SUCCESS;

static int copy_next(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag) {
    (void)key;
    CHECK(state == &verdict && size_of(comm) > 0);
    *(char **)copy = (char *)value + 1;
    *flag = 1;
    return verdict;
}

static int note(MPI_Comm comm, int key, void *value, void *state) {
    int finalized;
    MPI_Finalized(&finalized);
    CHECK(!finalized);
    if (state && verdict != MPI_SUCCESS)
        return verdict;
    strncat(deleted, value, 1);
    // This must not start the callback again.
    return MPI_Comm_delete_attr(comm, key);
}

static int note_type(MPI_Datatype type, int key, void *value, void *state) {
    (void)type, (void)key, (void)state;
    strncat(deleted, value, 1);
    return MPI_SUCCESS;
}

static void expect_deleted(const char *expected) {
    check_that(strcmp(deleted, expected) == 0, __FILE__, __LINE__, "%s, not %s", deleted, expected);
    deleted[0] = 0;
}

static char letter_of(MPI_Comm comm, int key) {
    char *value;
    int found;
    CHECK_EQ(MPI_Comm_get_attr(comm, key, &value, &found), MPI_SUCCESS);
    return found ? *value : 0;
}

static void datatypes(int comm_key) {
    MPI_Datatype type, copy;
    char *value;
    int key, found;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, note_type, &key, NULL);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_set_attr(type, key, &letters[3]);
    MPI_Type_dup(type, &copy);
    MPI_Type_delete_attr(type, key);
    MPI_Type_get_attr(type, key, &value, &found);
    CHECK(!found);
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(found && *value == 'd');
    CHECK_CLASS(MPI_Type_set_attr(type, comm_key, NULL), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL), MPI_ERR_KEYVAL);
    MPI_Type_free_keyval(&key);
    MPI_Type_free(&type);
    MPI_Type_free(&copy);
    expect_deleted("dd");
}

int main(void) {
    MPI_Comm comm, copy;
    int shared, asked, omitted, found;
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note, &shared, NULL);
    MPI_Comm_create_keyval(copy_next, note, &asked, &verdict);
    MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &omitted, NULL);

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, shared, &letters[5]);
    MPI_Comm_set_attr(comm, shared, &letters[0]);
    expect_deleted("f");
    MPI_Comm_set_attr(comm, asked, &letters[1]);
    MPI_Attr_put(comm, omitted, &letters[4]);
    MPI_Comm_dup(comm, &copy);
    CHECK(letter_of(copy, shared) == 'a' && letter_of(copy, asked) == 'c');
    CHECK(letter_of(copy, omitted) == 0 && letter_of(comm, omitted) == 'e');
    MPI_Comm_free(&copy);
    expect_deleted("ca");

    verdict = MPI_ERR_IO;
    CHECK_CLASS(MPI_Comm_dup(comm, &copy), MPI_ERR_IO);
    CHECK_EQ(copy, MPI_COMM_NULL);
    expect_deleted("a");
    CHECK_CLASS(MPI_Comm_set_attr(comm, asked, &letters[2]), MPI_ERR_IO);
    CHECK_CLASS(MPI_Comm_free(&comm), MPI_ERR_IO);
    CHECK_EQ(letter_of(comm, asked), 'b');
    verdict = MPI_SUCCESS;

    int stale = omitted;
    MPI_Attr_delete(comm, omitted);
    MPI_Keyval_free(&omitted);
    CHECK_EQ(omitted, MPI_KEYVAL_INVALID);
    CHECK_CLASS(MPI_Attr_get(comm, stale, &copy, &found), MPI_ERR_KEYVAL);
    CHECK_CLASS(MPI_Comm_free_keyval(&stale), MPI_ERR_KEYVAL);
    MPI_Comm_free(&comm);
    expect_deleted("ba");
    datatypes(shared);

    MPI_Comm_set_attr(MPI_COMM_WORLD, shared, &letters[2]);
    MPI_Comm_set_attr(MPI_COMM_SELF, asked, &letters[0]);
    MPI_Comm_set_attr(MPI_COMM_SELF, shared, &letters[1]);
    MPI_Comm_free_keyval(&shared);
    MPI_Finalize();
    expect_deleted("bac");
}
