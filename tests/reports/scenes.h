// A program of several scenes, of which its argument chooses one. A test finds the line of a call by
// the comment after it.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define SCENE(name) {#name, name}
enum { LARGE = 1 << 18 };

static int rank, size, next, number, large[LARGE];

struct scene {
    const char *name;
    void (*play)(void);
};

// A second argument asks for MPI_THREAD_MULTIPLE.
static int play(int argc, char **argv, const struct scene *scenes) {
    int provided;
    while (scenes->name && strcmp(scenes->name, argv[1]) != 0) scenes++;
    if (!scenes->name) return 99;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    number = large[0] = rank;
    scenes->play();
    MPI_Finalize();
    return 0;
}
