// Point-to-point steps.

enum { MOST_MESSAGES = 16, MESSAGE_BITS = 18 };

struct message {
    int from, to, tag, words;
    uint64_t key;
};

static struct message draw_message(const struct comm *comm, int index, int bits) {
    struct message it = {.tag = tag_of(2 * index), .key = draw(&all)};
    it.from = below(&all, comm->size);
    it.to = below(&all, comm->size);
    it.words = draw_length(&all, bits);
    return it;
}

static struct buffer *outgoing(const struct message *message) {
    struct buffer *out = draw_buffer(message->words);
    write_data(out, 0, message->words, message->key);
    return out;
}

// The buffer may be longer than the message, which may then end within an element.
static struct operation incoming(const struct message *message) {
    struct buffer *in = draw_buffer(message->words + below(&own, 2) * below(&own, 8));
    expect_data(in, 0, message->words, message->key);
    return (struct operation){{in}, NULL, 1, message->from, message->tag, message->words};
}

static void send_somehow(const struct comm *comm, const struct message *it, int is_ready,
                         int may_block) {
    struct buffer *out = outgoing(it);
    int mode = is_ready ? 3 : below(&own, 4) % 3;
    if (may_block && one_in(&own, 2)) {
        __typeof__(MPI_Send) *sends[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
        sends[mode](DATA(out), it->to, it->tag, comm->handle);
        retire(out);
        return;
    }
    __typeof__(MPI_Isend) *starts[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
    __typeof__(MPI_Isend) *inits[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init};
    MPI_Request request;
    int is_persistent = one_in(&own, 4);
    (is_persistent ? inits : starts)[mode](DATA(out), it->to, it->tag, comm->handle, &request);
    free_type(&out->layout);
    if (is_persistent)
        MPI_Start(&request);
    if (freed < MOST_FREED && one_in(&own, 3)) {
        MPI_Request_free(&request);
        freed_sends[freed++] = out;
    } else {
        defer(request, (struct operation){.buffers = {out}});
    }
}

enum { RECV, PROBE, IPROBE, MPROBE, IMPROBE, CANCEL, IRECV, RECV_INIT, WAYS_TO_RECEIVE };

static void receive_somehow(const struct comm *comm, const struct message *it, int way) {
    struct operation operation = incoming(it);
    struct buffer *in = operation.buffers[0];
    // Either wildcard alone still matches only this message: by its tag, or by the order of sends.
    int wildcard = below(&own, 3), flag = 0;
    int from = wildcard == 1 ? MPI_ANY_SOURCE : it->from, tag = wildcard == 2 ? MPI_ANY_TAG : it->tag;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message matched;
    MPI_Status status, probed;
    switch (way) {
    case RECV: MPI_Recv(DATA(in), from, tag, comm->handle, &status); break;
    case PROBE:
    case IPROBE:
        if (way == PROBE)
            MPI_Probe(from, tag, comm->handle, &status);
        while (way == IPROBE && !flag)
            MPI_Iprobe(from, tag, comm->handle, &flag, &status);
        MPI_Recv(DATA(in), status.MPI_SOURCE, status.MPI_TAG, comm->handle, MPI_STATUS_IGNORE);
        break;
    case MPROBE:
        MPI_Mprobe(from, tag, comm->handle, &matched, &probed);
        MPI_Mrecv(DATA(in), &matched, &status);
        EXPECT_EQ(probed.MPI_TAG, it->tag);
        break;
    case IMPROBE:
        while (!flag)
            MPI_Improbe(from, tag, comm->handle, &flag, &matched, MPI_STATUS_IGNORE);
        MPI_Imrecv(DATA(in), &matched, &request);
        break;
    case CANCEL: // It races with the message. Either it is cancelled or it has received, never both.
        MPI_Irecv(DATA(in), from, tag, comm->handle, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &flag);
        if (flag)
            MPI_Recv(DATA(in), from, tag, comm->handle, &status);
        break;
    case IRECV: MPI_Irecv(DATA(in), from, tag, comm->handle, &request); break;
    case RECV_INIT:
        MPI_Recv_init(DATA(in), from, tag, comm->handle, &request);
        MPI_Start(&request);
    }
    if (request == MPI_REQUEST_NULL)
        finish(&operation, &status);
    else
        defer(request, operation);
}

// Every rank goes down one list of messages, so any call may block until its partner comes.
static void messages_in_order(struct comm *comm) {
    for (int count = 1 + below(&all, MOST_MESSAGES), i = 0; i < count; i++) {
        struct message it = draw_message(comm, i, MESSAGE_BITS);
        int is_ready = it.from != it.to && one_in(&all, 6);
        if (comm->rank != it.from && comm->rank != it.to)
            continue;
        make_room();
        be_late();
        if (comm->rank == it.from) {
            if (is_ready)
                MPI_Recv(NULL, 0, MPI_BYTE, it.to, it.tag + 1, comm->handle, MPI_STATUS_IGNORE);
            send_somehow(comm, &it, is_ready, it.from != it.to);
        }
        if (comm->rank == it.to) {
            receive_somehow(comm, &it, is_ready ? IRECV : below(&own, WAYS_TO_RECEIVE));
            if (is_ready)
                MPI_Send(NULL, 0, MPI_BYTE, it.from, it.tag + 1, comm->handle);
        }
    }
}

// Receives with both wildcards. Senders may interleave in any way, but each one's order must hold.
static void messages_at_once(struct comm *comm) {
    struct message list[MOST_MESSAGES];
    struct buffer *out[MOST_MESSAGES], *in[MOST_MESSAGES];
    MPI_Request both[2 * MOST_MESSAGES];
    MPI_Status statuses[2 * MOST_MESSAGES];
    int count = 1 + below(&all, MOST_MESSAGES), longest = 0, sends = 0, receives = 0;
    for (int i = 0; i < count; i++) {
        list[i] = draw_message(comm, i, MESSAGE_BITS - 2);
        longest = list[i].words > longest ? list[i].words : longest;
        receives += list[i].to == comm->rank;
    }
    for (int i = 0; i < count; i++)
        if (list[i].from == comm->rank) {
            out[sends] = outgoing(&list[i]);
            MPI_Isend(DATA(out[sends]), list[i].to, list[i].tag, comm->handle, &both[receives + sends]);
            sends++;
        }
    for (int i = 0; i < receives; i++) {
        in[i] = draw_buffer(longest);
        MPI_Irecv(DATA(in[i]), MPI_ANY_SOURCE, MPI_ANY_TAG, comm->handle, &both[i]);
    }
    MPI_Waitall(receives + sends, both, statuses);
    for (int i = 0; i < receives; i++) {
        struct message *it = list;
        while (it < list + count && (it->to != comm->rank || it->from != statuses[i].MPI_SOURCE))
            it++;
        EXPECT(it < list + count, "a message too many came from %d", statuses[i].MPI_SOURCE);
        expect_data(in[i], 0, it->words, it->key);
        finish(&(struct operation){{in[i]}, NULL, 1, it->from, it->tag, it->words}, &statuses[i]);
        it->to = MPI_PROC_NULL;
    }
    while (sends > 0)
        retire(out[--sends]);
    MPI_Barrier(comm->handle); // Nobody's next step may send to these receives.
}

// Each rank passes data round a ring, several times over.
static void ring(struct comm *comm) {
    int distance = below(&all, comm->size), way = below(&all, 4), tag = tag_of(0);
    int to = (comm->rank + distance) % comm->size;
    int from = (comm->rank + comm->size - distance) % comm->size;
    int parts = 1 + below(&all, 4), part = draw_length(&all, MESSAGE_BITS - 3), words = parts * part;
    struct buffer *out = new_buffer(draw_layout(&own, part, 0), words);
    struct buffer *in = new_buffer(draw_layout(&own, part, 0), words);
    MPI_Request pair[2];
    if (way == 2) {
        MPI_Send_init(DATA(out), to, tag, comm->handle, &pair[0]);
        MPI_Recv_init(DATA(in), from, tag, comm->handle, &pair[1]);
    } else if (way == 3) {
        MPI_Psend_init(out->words, parts, out->count / parts, out->layout.type, to, tag,
                       comm->handle, MPI_INFO_NULL, &pair[0]);
        MPI_Precv_init(in->words, parts, in->count / parts, in->layout.type, from, tag,
                       comm->handle, MPI_INFO_NULL, &pair[1]);
    }
    if (way >= 2)
        free_type(&out->layout), free_type(&in->layout);
    for (int round = 0; round < 3; round++) {
        uint64_t key = draw(&all);
        write_data(way == 1 ? in : out, 0, words, key + comm->rank);
        expect_data(in, 0, words, key + from);
        be_late();
        if (way == 0) {
            MPI_Sendrecv(DATA(out), to, tag, DATA(in), from, tag, comm->handle, MPI_STATUS_IGNORE);
        } else if (way == 1) {
            MPI_Sendrecv_replace(DATA(in), to, tag, from, tag, comm->handle, MPI_STATUS_IGNORE);
        } else {
            MPI_Startall(2, pair);
            for (int i = parts; way == 3 && i-- > 0;)
                MPI_Pready(i, pair[0]);
            MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
        }
        verify(in);
    }
    for (int i = 0; way >= 2 && i < 2; i++)
        MPI_Request_free(&pair[i]);
    retire(out), retire(in);
}
