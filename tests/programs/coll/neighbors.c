// Every form of the neighbourhood collectives, on a grid and on a directed graph.
// ranks: 1 2 5
#include "forms.h"

// Block i comes from sources[i], which had it as its own block their_blocks[i].
static int sources[4], their_blocks[4], degree;

static void prepare(const struct blocks *all, int count, int is_gather) {
    clear(count);
    fill(out, count, first(0, me, 0));
    for (int i = 0; i < degree; i++) {
        if (!is_gather)
            fill(out + all->displs[i], count, first(0, me, i));
        if (sources[i] != MPI_PROC_NULL)
            fill(expected + all->displs[i], count,
                 first(0, sources[i], is_gather ? 0 : their_blocks[i]));
    }
}

static void exchange(int count, int in_place) {
    if (in_place)
        return;
    struct blocks all = even(count);
    prepare(&all, count, 1);
    CALL(Neighbor_allgather, Ineighbor_allgather, out, count, MPI_INT, in, count, MPI_INT);
    CHECK_RESULT();
    prepare(&all, count, 0);
    CALL(Neighbor_alltoall, Ineighbor_alltoall, out, count, MPI_INT, in, count, MPI_INT);
    CHECK_RESULT();

    all = uneven(count, 0);
    for (int i = 0; i < degree; i++)
        all.wide_counts[i] = all.counts[i] = count;
    prepare(&all, count, 1);
    CALL(Neighbor_allgatherv, Ineighbor_allgatherv, out, count, MPI_INT, in, V(all));
    CHECK_RESULT();
    prepare(&all, count, 0);
    CALL(Neighbor_alltoallv, Ineighbor_alltoallv, out, V(all), in, V(all));
    CHECK_RESULT();
    prepare(&all, count, 0);
    CALL(Neighbor_alltoallw, Ineighbor_alltoallw, out, ARRAY(all, counts), all.wide_bytes,
         all.types, in, ARRAY(all, counts), all.wide_bytes, all.types);
    CHECK_RESULT();
}

static void all_of_them(void) { in_every_size(exchange); }

static void run_on(MPI_Comm shaped) {
    use(shaped);
    in_every_form(all_of_them);
    MPI_Comm_free(&shaped);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    use(MPI_COMM_WORLD);
    MPI_Comm shaped;

    // In the second dimension a rank is its own neighbour on both sides.
    for (int periodic = 0; periodic < 2; periodic++) {
        MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){local_size, 1}, (int[]){periodic, 1}, 0, &shaped);
        MPI_Cart_shift(shaped, 0, 1, &sources[0], &sources[1]);
        sources[2] = sources[3] = me, degree = 4;
        memcpy(their_blocks, (int[]){1, 0, 3, 2}, sizeof their_blocks);
        run_on(shaped);
    }

    // Two edges to the next rank, which match in order.
    int next = (me + 1) % local_size;
    sources[0] = sources[1] = (me + local_size - 1) % local_size, degree = 2;
    their_blocks[0] = 0, their_blocks[1] = 1;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, sources, (int[]){1, 1}, 2,
                                   (int[]){next, next}, (int[]){1, 1}, MPI_INFO_NULL, 0, &shaped);
    run_on(shaped);
    MPI_Finalize();
}
