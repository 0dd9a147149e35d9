// A coll component in C, over a network of its own: barrier, and allreduce of a few bytes.
// Every rank sends its part to every rank, and each combines them all in the same order.
#include "wire.h"

// One rank's contribution to one call.
struct part {
    struct part *next;
    glass_envelope envelope;
    _Alignas(max_align_t) char data[];
};

struct direct {
    struct wire wire;
    size_t max_bytes;
    struct part *parts; // oldest first, for any communicator and any call
};

struct module {
    struct direct *direct;
    const glass_communicator *communicator;
};

struct run {
    struct module *module;
    const glass_call *call;
    uint32_t sent, combined;
};

static int open_coll(const glass_host *host, void **self, int64_t *priority) {
    struct direct *direct = *self = zeroed(sizeof *direct);
    *priority = host->number(host, "coll_direct_priority");
    direct->max_bytes = host->number(host, "coll_direct_max_bytes");
    if (wire_open(&direct->wire, host, "coll_direct") == GLASS_OK)
        return GLASS_OK;
    free(direct);
    return GLASS_FAILED;
}

static void close_coll(void *self) {
    wire_close(&((struct direct *)self)->wire);
    free(self);
}

// ANCHOR: answers
static int query(void *self, const glass_communicator *communicator, void **answer,
                 uint32_t *operations) {
    const glass_host *host = ((struct direct *)self)->wire.host;
    if (communicator->remote_size > 0)
        return host->decline(host, "this is an intercommunicator");
    for (uint32_t rank = 0; rank < communicator->size; rank++) {
        uint32_t peer = communicator->peers[rank];
        if (peer >= host->size || !host->is_local(host, peer))
            return host->decline(host, "its ranks are not all of one job and on one host");
    }
    struct module *module = *answer = zeroed(sizeof *module);
    *module = (struct module){self, communicator};
    *operations = 1u << GLASS_BARRIER | 1u << GLASS_ALLREDUCE;
    return GLASS_OK;
}

static int choose(void *self, const glass_call *call, glass_choice *choice) {
    struct module *module = self;
    choice->algorithm = "all_to_all";
    choice->reason = "it has at most coll_direct_max_bytes";
    return call->operation == GLASS_BARRIER || call->recv[0].len <= module->direct->max_bytes;
}
// ANCHOR_END: answers

static int start(void *module, const glass_call *call, const glass_choice *choice, void **work) {
    (void)choice;
    struct run *run = *work = zeroed(sizeof *run);
    *run = (struct run){.module = module, .call = call};
    return GLASS_OK;
}

// Empties the socket. Another rank's `wire_send` may be waiting for that.
static void collect(struct direct *direct) {
    struct part **end = &direct->parts;
    glass_envelope envelope;
    glass_bytes data;
    for (uint32_t from; wire_receive(&direct->wire, &from, &envelope, sizeof envelope, &data);) {
        while (*end)
            end = &(*end)->next;
        *end = zeroed(sizeof **end + direct->max_bytes);
        (*end)->envelope = envelope;
        size_t len = data.len < direct->max_bytes ? data.len : direct->max_bytes;
        memcpy((*end)->data, data.start, len);
    }
}

// The place in the list of the part that the run needs next: the last rank's comes first.
static struct part **next_part(struct run *run) {
    glass_pattern wanted = {.envelope = run->call->envelope};
    wanted.envelope.source = run->module->communicator->size - 1 - run->combined;
    struct part **place = &run->module->direct->parts;
    while (*place && !glass_accepts(wanted, (*place)->envelope))
        place = &(*place)->next;
    return place;
}

// ANCHOR: poll
static int poll_run(void *work) {
    struct run *run = work;
    struct direct *direct = run->module->direct;
    const glass_communicator *communicator = run->module->communicator;
    const glass_call *call = run->call;
    glass_block result = call->recv_count ? call->recv[0] : (glass_block){0};
    glass_bytes input = {call->send_count ? call->send[0].start : result.start, result.len};
    glass_bytes head = {&call->envelope, sizeof call->envelope};

    int code = GLASS_SENT;
    while (run->sent < communicator->size && code == GLASS_SENT) {
        code = wire_send(&direct->wire, communicator->peers[run->sent], head, input);
        run->sent += code == GLASS_SENT;
    }
    collect(direct);
    if (code != GLASS_SENT)
        return code == GLASS_FULL ? GLASS_PENDING : GLASS_FAILED;

    for (; run->combined < communicator->size; run->combined++) {
        struct part **place = next_part(run), *part = *place;
        if (!part)
            return GLASS_PENDING;
        *place = part->next;
        if (result.len > 0 && run->combined == 0)
            memcpy(result.start, part->data, result.len);
        else if (result.len > 0)
            call->apply(call, part->data, result.start, result.len);
        free(part);
    }
    return GLASS_OK;
}
// ANCHOR_END: poll

static int arm(void *work, const glass_sleep *sleep) {
    struct run *run = work;
    const glass_communicator *communicator = run->module->communicator;
    struct wire *wire = &run->module->direct->wire;
    // Another run's poll may have collected what this one waits for, or found room.
    if (run->sent < communicator->size ? !wire->routes[communicator->peers[run->sent]].is_refusing
                                       : *next_part(run) != NULL)
        sleep->at_most(sleep, 0);
    return wire_arm(wire, sleep);
}

// ANCHOR: export
static const glass_param params[] = {
    {.name = "coll_direct_priority", .default_value = "50", .kind = GLASS_INT, .min = -1,
     .max = 100, .level = 6, .help = "The highest priority is offered each call first."},
    {.name = "coll_direct_max_bytes", .default_value = "256", .kind = GLASS_INT, .max = WIRE_MAX,
     .level = 5, .help = "A longer allreduce is left to the next component."},
};

static const glass_coll_table table = {
    .open = open_coll, .close = close_coll, .query = query, .release = free,
    .choose = choose, .start = start, .poll = poll_run, .free = free, .arm = arm,
};
// ANCHOR_END: export

const glass_component *glass_mca_component(void) {
    static const glass_component component = {
        GLASS_INTERFACE_VERSION, "coll", "direct", params, 2, &table, NULL};
    return &component;
}
