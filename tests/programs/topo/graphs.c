// Whole and distributed graphs give back their edges, whichever rank named them.
// ranks: 4
#include "../comm/world.h"

#define WORLD MPI_COMM_WORLD

static void whole(int rank) {
    int index[3] = {2, 2, 4}, edges[4] = {2, 2, 0, 1}, got[7], kind, nodes, number;
    MPI_Comm graph, bad;
    CHECK_CLASS(MPI_Graph_create(WORLD, 2, (int[]){2, 1}, edges, 0, &bad), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graph_create(WORLD, 2, index, edges, 0, &bad), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graph_create(WORLD, 5, index, edges, 0, &bad), MPI_ERR_ARG);
    MPI_Graph_map(WORLD, 3, index, edges, &number);
    CHECK_EQ(number, rank < 3 ? rank : MPI_UNDEFINED);
    MPI_Graph_create(WORLD, 3, index, edges, 0, &graph);
    CHECK_EQ(graph == MPI_COMM_NULL, rank == 3);
    if (rank == 3)
        return;
    MPI_Topo_test(graph, &kind);
    MPI_Graphdims_get(graph, &nodes, &number);
    CHECK(kind == MPI_GRAPH && nodes == 3 && number == 4);
    MPI_Graph_get(graph, 3, 4, got, got + 3);
    CHECK(memcmp(got, index, sizeof index) == 0 && memcmp(got + 3, edges, sizeof edges) == 0);
    MPI_Graph_neighbors_count(graph, 1, &number);
    CHECK_EQ(number, 0);
    got[1] = -1;
    MPI_Graph_neighbors(graph, 2, 1, got);
    CHECK(got[0] == 0 && got[1] == -1);
    CHECK_CLASS(MPI_Graph_neighbors_count(graph, 3, &number), MPI_ERR_RANK);
}

// In a ring, the edge that leaves rank r weighs 10 + r.
static void expect_ring(MPI_Comm ring, int rank, int has_weights) {
    int kind, in, out, weighted, source, destination, weights[2] = {-1, -1};
    MPI_Topo_test(ring, &kind);
    MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
    CHECK(kind == MPI_DIST_GRAPH && in == 1 && out == 1 && weighted == has_weights);
    MPI_Dist_graph_neighbors(ring, 1, &source, &weights[0], 1, &destination, &weights[1]);
    CHECK(source == (rank + 3) % 4 && destination == (rank + 1) % 4);
    CHECK_EQ(weights[0], has_weights ? 10 + source : -1);
    CHECK_EQ(weights[1], has_weights ? 10 + rank : -1);
}

int main(void) {
    MPI_Comm ring;
    MPI_Info none = MPI_INFO_NULL;
    MPI_Init(NULL, NULL);
    return_errors();
    int rank = rank_in(WORLD), left = (rank + 3) % 4, right = (rank + 1) % 4, one = 1;
    whole(rank);

    MPI_Dist_graph_create_adjacent(WORLD, 1, &left, (int[]){10 + left}, 1, &right,
                                   (int[]){10 + rank}, none, 0, &ring);
    expect_ring(ring, rank, 1);
    int sources[] = {0, 1, 2, 3}, degrees[] = {1, 1, 1, 1}, ends[] = {1, 2, 3, 0};
    int weights[] = {10, 11, 12, 13};
    MPI_Dist_graph_create(WORLD, rank == 2 ? 4 : 0, sources, degrees, ends,
                          rank == 2 ? weights : MPI_WEIGHTS_EMPTY, none, 0, &ring);
    expect_ring(ring, rank, 1);
    MPI_Dist_graph_create(WORLD, 1, &left, &one, &rank, MPI_UNWEIGHTED, none, 0, &ring);
    expect_ring(ring, rank, 0);

    CHECK_CLASS(MPI_Dist_graph_create(WORLD, 1, &left, &one, (int[]){4}, &one, none, 0, &ring),
                MPI_ERR_RANK);
    CHECK_CLASS(MPI_Dist_graph_create(WORLD, 1, &left, &one, &rank, (int[]){-1}, none, 0, &ring),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Dist_graph_create_adjacent(WORLD, -1, &left, &one, 0, NULL, &one, none, 0, &ring),
                MPI_ERR_ARG);
    MPI_Finalize();
}
