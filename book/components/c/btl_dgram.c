// A BTL in C: one fragment, one datagram.
#include "wire.h"

struct head {
    uint8_t tag, header_len;
    char header[GLASS_MAX_HEADER];
};

// ANCHOR: open
static int open_btl(const glass_host *host, void **self, glass_limits *limits,
                    glass_bytes *address) {
    struct wire *wire = *self = zeroed(sizeof *wire);
    if (wire_open(wire, host, NULL) != GLASS_OK) {
        free(wire);
        return GLASS_FAILED;
    }
    *address = wire_address(wire);
    *limits = (glass_limits){
        .eager_limit = host->number(host, "btl_dgram_eager_limit"),
        .max_send_size = WIRE_MAX,
        .exclusivity = 200, // above tcp, below sm
        .latency = 5,
        .bandwidth = 10000,
    };
    return GLASS_OK;
}
// ANCHOR_END: open

static void close_btl(void *self) {
    wire_close(self);
    free(self);
}

static bool reach(void *self, uint32_t peer, glass_bytes address) {
    return wire_meet(self, peer, address);
}

// ANCHOR: move
static int send_fragment(void *self, uint32_t to, uint8_t tag, glass_bytes header,
                         glass_bytes payload) {
    struct head head = {.tag = tag, .header_len = header.len};
    memcpy(head.header, header.start, header.len);
    return wire_send(self, to, (glass_bytes){&head, sizeof head}, payload);
}

static int progress(void *self, const glass_inbox *inbox) {
    struct head head;
    glass_bytes payload;
    uint32_t from;
    if (!wire_receive(self, &from, &head, sizeof head, &payload))
        return 0;
    inbox->deliver(inbox, from, head.tag, (glass_bytes){head.header, head.header_len}, payload);
    return 1;
}
// ANCHOR_END: move

static int arm(void *self, const glass_sleep *sleep) { return wire_arm(self, sleep); }

// ANCHOR: export
static const glass_param params[] = {
    {.name = "btl_dgram_eager_limit", .default_value = "16k", .kind = GLASS_INT, .max = WIRE_MAX,
     .level = 4, .help = "The largest message that is sent before its receive is posted."},
};

static const glass_btl_table table = {
    .open = open_btl, .close = close_btl, .reach = reach,
    .send = send_fragment, .progress = progress, .arm = arm,
};

const glass_component *glass_mca_component(void) {
    static const glass_component component = {
        GLASS_INTERFACE_VERSION, "btl", "dgram", params, 1, &table, NULL};
    return &component;
}
// ANCHOR_END: export
