// Collective steps, each in a blocking, a nonblocking or a persistent form.

enum form { BLOCKING, NONBLOCKING, PERSISTENT };

static enum form draw_form(void) { return one_in(&all, 3) ? BLOCKING : below(&all, 3); }

// Needs `form`, `comm` and `request` where it is used.
#define COLLECTIVE(Name, Iname, ...)                                                               \
    (form == BLOCKING      ? MPI_##Name(__VA_ARGS__ comm->handle)                                  \
     : form == NONBLOCKING ? MPI_##Iname(__VA_ARGS__ comm->handle, &request)                       \
                           : MPI_##Name##_init(__VA_ARGS__ comm->handle, MPI_INFO_NULL, &request))

// Runs a call that has been made once: a persistent one twice, with new data from `fill` between.
static void conclude(enum form form, MPI_Request request, struct operation operation,
                     void fill(void *), void *call) {
    if (form == PERSISTENT) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        verify(operation.buffers[0]), verify(operation.buffers[1]);
        if (fill)
            fill(call);
        be_late();
        MPI_Start(&request);
    }
    if (form == BLOCKING)
        finish(&operation, NULL);
    else
        defer(request, operation);
}

static void barrier(struct comm *comm) {
    enum form form = draw_form();
    MPI_Request request = MPI_REQUEST_NULL;
    COLLECTIVE(Barrier, Ibarrier, );
    conclude(form, request, (struct operation){0}, NULL, NULL);
}

enum pattern { BCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL };

// One rank's blocks, in elements of its own datatype.
struct blocks {
    int counts[MOST_RANKS], places[MOST_RANKS], byte_places[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
};

struct movement {
    const struct comm *comm;
    enum pattern pattern;
    int root, unit, units, varies, is_in_place;
    uint64_t shape;
    struct buffer *out, *in;
    struct blocks *sent, *received;
};

static int moves(const struct movement *it, int from, int to) {
    return it->pattern == GATHER ? to == it->root : it->pattern >= ALLGATHER || from == it->root;
}

static int has_one_block_out(const struct movement *it) {
    return it->pattern != SCATTER && it->pattern != ALLTOALL;
}

// It is symmetric, as an all-to-all in place requires.
static int block_words(const struct movement *it, int from, int to) {
    int which = has_one_block_out(it) ? from : from + to;
    return it->unit * (it->varies ? (int)(hash(it->shape, which) % (it->units + 1)) : it->units);
}

// A buffer for this rank's blocks. Blocks that vary lie in reverse order, with gaps.
static struct buffer *lay_out(const struct movement *it, struct blocks *blocks, int is_out) {
    struct layout layout = draw_layout(&own, it->unit, 0);
    int me = it->comm->rank, size = it->comm->size, end = 0;
    int is_one = is_out ? has_one_block_out(it) : it->pattern == BCAST || it->pattern == SCATTER;
    for (int i = 0; i < size; i++) {
        int peer = it->varies ? size - 1 - i : i;
        int words = is_out ? block_words(it, me, peer) : block_words(it, is_one ? it->root : peer, me);
        blocks->counts[peer] = words / layout.words;
        blocks->places[peer] = is_one ? 0 : end + it->varies;
        blocks->byte_places[peer] = blocks->places[peer] * layout.extent * WORD;
        blocks->types[peer] = layout.type;
        end = blocks->places[peer] + blocks->counts[peer];
    }
    return new_buffer(layout, end * layout.words);
}

static void fill_movement(void *call) {
    struct movement *it = call;
    uint64_t key = draw(&all);
    int me = it->comm->rank;
    // In place, what a rank sends lies where it would receive the same block.
    int sends_from_in = it->is_in_place && it->pattern != SCATTER;
    struct buffer *out = sends_from_in ? it->in : it->out;
    for (int to = 0; to < it->comm->size; to++) {
        int block = has_one_block_out(it) ? me : to;
        int place = (sends_from_in ? it->received : it->sent)->places[block] * out->layout.words;
        if (moves(it, me, to))
            write_data(out, place, block_words(it, me, to), hash(key + me, block));
    }
    for (int from = 0; from < it->comm->size; from++)
        if (moves(it, from, me) && !(it->is_in_place && it->pattern == SCATTER))
            expect_data(it->in, it->received->places[from] * it->in->layout.words,
                        block_words(it, from, me), hash(key + from, has_one_block_out(it) ? from : me));
}

static void move_blocks(struct comm *comm) {
    enum form form = draw_form();
    struct movement it = {.comm = comm, .pattern = below(&all, 5), .sent = malloc(2 * sizeof *it.sent)};
    it.root = below(&all, comm->size);
    it.unit = one_in(&all, 2) ? 1 : draw_divisor(&all, MOST_WORDS);
    it.units = draw_length(&all, it.pattern == BCAST ? 18 : 15) / it.unit;
    it.varies = it.pattern != BCAST && one_in(&all, 2);
    it.is_in_place = it.pattern == BCAST || one_in(&all, 3);
    it.is_in_place &= it.pattern >= ALLGATHER || comm->rank == it.root;
    it.shape = draw(&all);
    struct blocks *s = it.sent, *r = it.received = s + 1;
    it.out = lay_out(&it, s, 1);
    it.in = lay_out(&it, r, 0);
    fill_movement(&it);

    void *out = it.is_in_place && it.pattern != SCATTER ? MPI_IN_PLACE : it.out->words;
    void *in = it.is_in_place && it.pattern == SCATTER ? MPI_IN_PLACE : it.in->words;
    MPI_Datatype st = s->types[0], rt = r->types[0];
    int sc = s->counts[0], rc = r->counts[0], root = it.root;
    MPI_Request request = MPI_REQUEST_NULL;
    if (it.pattern == BCAST)
        COLLECTIVE(Bcast, Ibcast, in, rc, rt, root, );
    else if (it.pattern == GATHER && !it.varies)
        COLLECTIVE(Gather, Igather, out, sc, st, in, rc, rt, root, );
    else if (it.pattern == GATHER)
        COLLECTIVE(Gatherv, Igatherv, out, sc, st, in, r->counts, r->places, rt, root, );
    else if (it.pattern == SCATTER && !it.varies)
        COLLECTIVE(Scatter, Iscatter, out, sc, st, in, rc, rt, root, );
    else if (it.pattern == SCATTER)
        COLLECTIVE(Scatterv, Iscatterv, out, s->counts, s->places, st, in, rc, rt, root, );
    else if (it.pattern == ALLGATHER && !it.varies)
        COLLECTIVE(Allgather, Iallgather, out, sc, st, in, rc, rt, );
    else if (it.pattern == ALLGATHER)
        COLLECTIVE(Allgatherv, Iallgatherv, out, sc, st, in, r->counts, r->places, rt, );
    else if (!it.varies)
        COLLECTIVE(Alltoall, Ialltoall, out, sc, st, in, rc, rt, );
    else if (one_in(&all, 2))
        COLLECTIVE(Alltoallv, Ialltoallv, out, s->counts, s->places, st, in, r->counts, r->places, rt, );
    else
        COLLECTIVE(Alltoallw, Ialltoallw, out, s->counts, s->byte_places, s->types, in, r->counts,
                   r->byte_places, r->types, );
    free_type(&it.out->layout), free_type(&it.in->layout);
    conclude(form, request, (struct operation){.buffers = {it.out, it.in}, .arrays = s}, fill_movement, &it);
}

// Each rank has edges to the ranks at a few distances, which may repeat or be zero.
static void exchange_with_neighbors(struct comm *comm) {
    enum { MOST_EDGES = 3 };
    int edges = 1 + below(&all, MOST_EDGES), sources[MOST_EDGES], targets[MOST_EDGES];
    int words = draw_length(&all, 14);
    struct buffer *out = new_buffer(draw_layout(&own, words, 0), edges * words);
    struct buffer *in = new_buffer(draw_layout(&own, words, 0), edges * words);
    for (int i = 0; i < edges; i++) {
        int distance = below(&all, comm->size);
        uint64_t key = draw(&all);
        targets[i] = (comm->rank + distance) % comm->size;
        sources[i] = (comm->rank + comm->size - distance) % comm->size;
        write_data(out, i * words, words, key + comm->rank);
        expect_data(in, i * words, words, key + sources[i]);
    }
    struct comm graph = *comm;
    int weights[MOST_EDGES] = {0};
    MPI_Dist_graph_create_adjacent(comm->handle, edges, sources, weights, edges, targets, weights,
                                   MPI_INFO_NULL, 0, &graph.handle);
    comm = &graph;
    enum form form = draw_form();
    MPI_Request request = MPI_REQUEST_NULL;
    COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, out->words, out->count / edges, out->layout.type,
               in->words, in->count / edges, in->layout.type, );
    conclude(form, request, (struct operation){.buffers = {out, in}}, NULL, NULL);
    MPI_Comm_free(&graph.handle);
}
