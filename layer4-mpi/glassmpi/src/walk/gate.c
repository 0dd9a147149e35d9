// Linked into a walk's program. Holds each rank before main() until the debugger has attached.
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

__attribute__((constructor)) static void wait_for_the_debugger(void) {
    const char *folder = getenv("GLASS_WALK_FOLDER"), *rank = getenv("PMI_RANK");
    const char *walker = getenv("GLASS_WALK_PID"), *size = getenv("PMI_SIZE");
    char path[4096], text[64];
    if (!folder || !rank || !walker || !size) return;

    // Under Yama, only an ancestor may attach, unless we name a process whose children may.
    prctl(PR_SET_PTRACER, strtoul(walker, NULL, 10));
    // A link appears together with its text, so nobody reads half of it.
    snprintf(path, sizeof path, "%s/rank-%s", folder, rank);
    snprintf(text, sizeof text, "%d %s", getpid(), size);
    if (symlink(text, path) != 0) return;
    snprintf(path, sizeof path, "%s/go", folder);
    while (access(path, F_OK) != 0) usleep(10000);
}
