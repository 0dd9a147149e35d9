// Freeing a communicator unmaps the memory that its collectives shared.
// ranks: 2 3
#include <string.h>

#include "../check.h"

enum { COUNT = 4000 };

static int shared_mappings(void) {
    char line[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, " rw-s ") != NULL;
    fclose(maps);
    return count;
}

static void use_and_free(void) {
    static double sums[COUNT];
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < 6; i++)
        MPI_Allreduce(MPI_IN_PLACE, sums, COUNT, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Comm_free(&comm);
}

int main(void) {
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 8; i++)
        use_and_free();
    int before = shared_mappings();
    for (int i = 0; i < 20; i++)
        use_and_free();
    // A transport may still map a little for each peer. A leak would be two for each communicator.
    CHECK(shared_mappings() <= before + 3 * size);
    MPI_Finalize();
}
