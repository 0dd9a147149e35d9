// On NFS, every byte that any kind of access reads or writes is under a lock, and on a local disk
// none is. This program stands between the library and the kernel: it calls the file system NFS
// when it likes, and it has no fallocate.
// ranks: 1 3
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "files.h"

enum { LEN = 3000, NFS = 0x6969 };
static int is_nfs, locked_transfers, bare_transfers;

static int is_the_file(int descriptor) {
    struct stat ours, theirs;
    return stat(NAME, &ours) == 0 && fstat(descriptor, &theirs) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

// The kernel lists the locks that a descriptor holds in /proc.
static void note(int descriptor, off_t start, size_t len, const char *needed) {
    char path[64], line[256], kind[16];
    long first, last, is_locked = 0;
    if (!is_the_file(descriptor)) return;
    sprintf(path, "/proc/self/fdinfo/%d", descriptor);
    FILE *locks = fopen(path, "r");
    while (fgets(line, sizeof line, locks))
        if (sscanf(line, "lock: %*s %*s %*s %s %*s %*s %ld %ld", kind, &first, &last) == 3)
            is_locked |= !strcmp(kind, needed) && first <= start && start + (long)len - 1 <= last;
    fclose(locks);
    *(is_locked ? &locked_transfers : &bare_transfers) += 1;
}

ssize_t pwrite(int descriptor, const void *data, size_t len, off_t start) {
    note(descriptor, start, len, "WRITE");
    return syscall(SYS_pwrite64, descriptor, data, len, start);
}

ssize_t pread(int descriptor, void *into, size_t len, off_t start) {
    note(descriptor, start, len, "READ");
    return syscall(SYS_pread64, descriptor, into, len, start);
}

int fstatfs(int descriptor, struct statfs *facts) {
    int result = syscall(SYS_fstatfs, descriptor, facts);
    facts->f_type = is_nfs ? NFS : 0xef53;
    return result;
}

int fallocate(int descriptor, int mode, off_t start, off_t len) {
    if (!is_the_file(descriptor)) return syscall(SYS_fallocate, descriptor, mode, start, len);
    errno = EOPNOTSUPP;
    return -1;
}

static void expect_locks(int are_expected) {
    int mine[] = {bare_transfers, locked_transfers}, all[2];
    MPI_Allreduce(mine, all, 2, MPI_INT, MPI_SUM, WORLD);
    CHECK(all[are_expected] > 0);
    CHECK_EQ(all[!are_expected], 0);
    bare_transfers = locked_transfers = 0;
}

static void access_in_every_way(const char *datarep, int is_atomic) {
    static int data[LEN], got[LEN];
    MPI_Datatype spaced;
    MPI_Request request;
    MPI_File file = open_as(FRESH);
    for (int i = 0; i < LEN; i++) data[i] = i * size + rank;
    OK(MPI_File_set_atomicity(file, is_atomic));
    view_as(file, 0, MPI_INT, MPI_INT, datarep);
    OK(MPI_File_write_shared(file, data, 3, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_write_ordered(file, data, 3, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_write_at(file, 0, data, 0, MPI_INT, MPI_STATUS_IGNORE));
    expect_locks(is_nfs || is_atomic);

    // One int more than the ranks fill, so that aggregators find holes.
    MPI_Type_create_resized(MPI_INT, 0, (size + 1) * sizeof(int), &spaced);
    view_as(file, rank * sizeof(int), MPI_INT, spaced, datarep);
    hint(file, "cb_buffer_size", "5000");
    OK(MPI_File_write_at(file, 0, data, 100, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_iwrite_at_all(file, 100, data + 100, LEN - 100, MPI_INT, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    expect_locks(is_nfs || is_atomic);
    OK(MPI_File_read_at_all(file, 0, got, 100, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 100, got + 100, LEN - 100, MPI_INT, MPI_STATUS_IGNORE));
    expect_locks(is_nfs || is_atomic);
    CHECK(!memcmp(got, data, sizeof data));
    OK(MPI_File_close(&file));
}

static void preallocate_a_write_only_file(void) {
    enum { FAR = 1 << 20, SIZE = 3 * FAR + 5 };
    static char whole[SIZE];
    struct stat facts;
    MPI_File file = open_as(MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
    OK(MPI_File_write_at_all(file, 7, "a", rank == 0, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_write_at_all(file, FAR, "b", rank == 0, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_preallocate(file, SIZE));
    OK(MPI_File_preallocate(file, 3));
    expect_locks(is_nfs);
    read_plainly(whole, SIZE);
    for (int i = 0; i < SIZE; i++) CHECK_EQ(whole[i], i == 7 ? 'a' : i == FAR ? 'b' : 0);
    CHECK(stat(NAME, &facts) == 0 && facts.st_blocks * 512 >= SIZE);
    OK(MPI_File_close(&file));
}

int main(void) {
    start();
    for (is_nfs = 0; is_nfs < 2; is_nfs++) {
        access_in_every_way("native", 0);
        access_in_every_way("external32", 0);
        access_in_every_way("native", 1);
        preallocate_a_write_only_file();
    }
    MPI_Finalize();
}
