// A parent keeps no mapping, shared memory or descriptor for children that have ended.
// ranks: 1
#include "../check.h"
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct held { long mappings, descriptors, blocks; };

static struct held count(void) {
    struct held held = {0};
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        held.mappings += strstr(line, "memfd:") != NULL;
    fclose(maps);
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(folder)); held.descriptors++) {
        struct stat file;
        char target[16] = "";
        if (readlinkat(dirfd(folder), entry->d_name, target, 7) > 0 && !strcmp(target, "/memfd:") &&
            !fstatat(dirfd(folder), entry->d_name, &file, 0))
            held.blocks += file.st_blocks;
    }
    closedir(folder);
    return held;
}

int main(int argc, char **argv) {
    static char bytes[100000];
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Sendrecv_replace(bytes, sizeof bytes, MPI_CHAR, 0, 0, 0, 0, other, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&other);
        return MPI_Finalize();
    }
    struct held before = count(), after;
    for (int round = 0; round < 4; round++) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other,
                       MPI_ERRCODES_IGNORE);
        for (int child = 0; child < 2; child++)
            MPI_Sendrecv_replace(bytes, sizeof bytes, MPI_CHAR, child, 0, child, 0, other,
                                 MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&other);
    }
    // The last children are still on their way out. If anything stays, this runs into the timeout.
    do {
        int flag;
        usleep(1000);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        after = count();
    } while (memcmp(&before, &after, sizeof before) != 0);
    return MPI_Finalize();
}
