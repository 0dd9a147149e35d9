// Reductions and scans.

enum operator { SUM, MAX, XOR, COMPOSE, COMPOSE_SPACED, OPERATORS };

// For the last two, a word is the map x -> high * x + low. Composing those does not commute.
static unsigned combine(enum operator operator, unsigned a, unsigned b) {
    switch (operator) {
    case SUM: return a + b;
    case MAX: return a > b ? a : b;
    case XOR: return a ^ b;
    default: return (a >> 16) * (b >> 16) << 16 | (((b >> 16) * (a & 0xffff) + b) & 0xffff);
    }
}

static void compose_every(int stride, unsigned *in, unsigned *inout, int len) {
    for (int i = 0; i < len * stride; i += stride)
        inout[i] = combine(COMPOSE, in[i], inout[i]);
}

static void compose(void *in, void *inout, int *len, MPI_Datatype *type) {
    (void)type;
    compose_every(1, in, inout, *len);
}

static void compose_spaced(void *in, void *inout, int *len, MPI_Datatype *type) {
    (void)type;
    compose_every(2, in, inout, *len);
}

enum result { REDUCE, ALLREDUCE, SCAN, EXSCAN, SCATTER_BLOCK, SCATTER_VARIED, RESULTS };

struct reduction {
    const struct comm *comm;
    enum result result;
    enum operator operator;
    int root, is_in_place, words;
    int first, count; // the part of the result that this rank gets
    struct buffer *out, *in;
};

// The factor is odd, so that no rank's operand is multiplied away.
static unsigned operand(uint64_t key, int rank, int index) {
    return hash(key + rank, index) | 1 << 16;
}

static void fill_reduction(void *call) {
    struct reduction *it = call;
    uint64_t key = draw(&all);
    int me = it->comm->rank;
    int ranks = it->result == SCAN ? me + 1 : it->result == EXSCAN ? me : it->comm->size;
    for (int i = 0; i < it->words; i++)
        write_word(it->is_in_place ? it->in : it->out, i, operand(key, me, i));
    for (int i = 0; ranks > 0 && i < it->count; i++) {
        unsigned value = operand(key, 0, it->first + i);
        for (int rank = 1; rank < ranks; rank++)
            value = combine(it->operator, value, operand(key, rank, it->first + i));
        expect_word(it->in, i, value);
    }
}

static void reduce(struct comm *comm) {
    enum form form = draw_form();
    struct reduction it = {.comm = comm, .result = below(&all, RESULTS)};
    it.operator = below(&all, OPERATORS);
    it.root = below(&all, comm->size);
    // In place, the standard leaves most of a scattered result's buffer undefined.
    it.is_in_place = one_in(&all, 3) && it.result < SCATTER_BLOCK;
    it.is_in_place &= it.result != REDUCE || comm->rank == it.root;
    int count = draw_length(&all, it.result < SCATTER_BLOCK ? 17 : 14);
    int *counts = malloc(comm->size * sizeof *counts);
    for (int rank = 0; rank < comm->size; rank++) {
        counts[rank] = it.result == SCATTER_VARIED ? below(&all, count + 1) : count;
        if (it.result >= SCATTER_BLOCK && rank < comm->rank)
            it.first += counts[rank];
        it.words = it.result >= SCATTER_BLOCK ? it.words + counts[rank] : count;
    }
    it.count = it.result == REDUCE && comm->rank != it.root ? 0 : counts[comm->rank];

    struct layout layout = ONE_WORD;
    MPI_Op op = (MPI_Op[OPERATORS]){MPI_SUM, MPI_MAX, MPI_BXOR}[it.operator];
    if (it.operator >= COMPOSE)
        MPI_Op_create(it.operator == COMPOSE ? compose : compose_spaced, 0, &op);
    if (it.operator == COMPOSE_SPACED) {
        resize(&layout, 2);
        MPI_Type_commit(&layout.type);
    }
    MPI_Datatype type = layout.type;
    it.out = new_buffer(layout, it.words);
    layout.type = MPI_DATATYPE_NULL;
    it.in = new_buffer(layout, it.count);
    fill_reduction(&it);

    void *out = it.is_in_place ? MPI_IN_PLACE : it.out->words, *in = it.in->words;
    MPI_Request request = MPI_REQUEST_NULL;
    if (it.result == REDUCE)
        COLLECTIVE(Reduce, Ireduce, out, in, count, type, op, it.root, );
    else if (it.result == ALLREDUCE)
        COLLECTIVE(Allreduce, Iallreduce, out, in, count, type, op, );
    else if (it.result == SCAN)
        COLLECTIVE(Scan, Iscan, out, in, count, type, op, );
    else if (it.result == EXSCAN)
        COLLECTIVE(Exscan, Iexscan, out, in, count, type, op, );
    else if (it.result == SCATTER_BLOCK)
        COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, out, in, count, type, op, );
    else
        COLLECTIVE(Reduce_scatter, Ireduce_scatter, out, in, counts, type, op, );
    if (it.operator >= COMPOSE)
        MPI_Op_free(&op);
    free_type(&it.out->layout);
    conclude(form, request, (struct operation){.buffers = {it.out, it.in}, .arrays = counts},
             fill_reduction, &it);
}

// Collectives back to back, so that quick ranks run several calls ahead of the late one.
static void many_collectives(struct comm *comm) {
    for (int i = 0; i < 10; i++) {
        make_room();
        (one_in(&all, 2) ? move_blocks : reduce)(comm);
    }
}

// This library promises more than the standard: rounding is the same in every call and form.
static void round_alike(struct comm *comm) {
    int count = 1 + draw_length(&all, 15), is_scan = one_in(&all, 3);
    float *out = malloc(3 * count * sizeof *out), *first = out + count, *later = first + count;
    for (int i = 0; i < count; i++)
        out[i] = (below(&own, 2001) - 1000) / 7.0f * (1 << below(&own, 20));
    for (int call = 0; call < 6; call++) {
        enum form form = draw_form();
        MPI_Request request = MPI_REQUEST_NULL;
        if (is_scan)
            COLLECTIVE(Scan, Iscan, out, call ? later : first, count, MPI_FLOAT, MPI_SUM, );
        else
            COLLECTIVE(Allreduce, Iallreduce, out, call ? later : first, count, MPI_FLOAT, MPI_SUM, );
        if (form == PERSISTENT)
            MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (form == PERSISTENT)
            MPI_Request_free(&request);
        EXPECT(call == 0 || !memcmp(first, later, count * sizeof *out),
               "call %d, of %d floats, rounds differently from call 0", call, count);
    }
    free(out);
}
