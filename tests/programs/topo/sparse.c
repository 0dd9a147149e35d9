// In making a sparse graph, a rank maps the shared memory of few others.
// ranks: 24
// flags: --mca coll ^sm
#include "../check.h"
#include <string.h>

int main(int argc, char **argv) {
    int rank, size, one = 1, source, destination, mappings = 0;
    char line[512];
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &next, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                          &ring);
    MPI_Dist_graph_neighbors(ring, 1, &source, MPI_UNWEIGHTED, 1, &destination, MPI_UNWEIGHTED);
    CHECK_EQ(source, (rank + size - 1) % size);
    CHECK_EQ(destination, next);
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        mappings += strstr(line, "memfd:") != NULL;
    fclose(maps);
    CHECK(mappings < size / 2);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
