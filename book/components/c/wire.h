// The "network" under the three examples in C: Unix datagram sockets, within one host.
// A datagram arrives whole and in order, and a full queue refuses it.
#include <errno.h>
#include <glass_component.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { WIRE_MAX = 64 << 10 }; // the most that a datagram carries after its head

// Any user can send to a socket, so a datagram starts with the secret in its receiver's address.
struct address {
    uint64_t secret, machine;
    socklen_t name_len;
    struct sockaddr_un name;
};

struct stamp {
    uint64_t secret, from;
};

struct route {
    struct address address;
    int socket; // connected, because only then can we sleep until the receiver has room
    bool is_known, is_connected, is_refusing;
};

struct wire {
    const glass_host *host;
    const char *key; // the line of the card that holds an address
    int socket;
    struct address address;
    struct route *routes;
    char data[WIRE_MAX];
};

// A component has no way to carry on without memory.
static inline void *zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static inline int wire_socket(void) {
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static inline glass_bytes wire_address(struct wire *wire) {
    return (glass_bytes){&wire->address, sizeof wire->address};
}

// With a key, it also publishes the address, and looks up those of peers when they are needed.
static inline int wire_open(struct wire *wire, const glass_host *host, const char *key) {
    struct address *me = &wire->address;
    struct sockaddr *name = (struct sockaddr *)&me->name;
    me->machine = host->machine;
    me->name.sun_family = AF_UNIX;
    me->name_len = sizeof me->name;
    wire->socket = wire_socket();
    // Binding to no name has Linux choose one, which is not a file and so is never left behind.
    if (wire->socket < 0 || bind(wire->socket, name, sizeof(sa_family_t)) < 0 ||
        getsockname(wire->socket, name, &me->name_len) < 0 ||
        getrandom(&me->secret, sizeof me->secret, 0) < 0) {
        int code = host->decline(host, strerror(errno));
        close(wire->socket);
        return code;
    }
    wire->host = host;
    wire->key = key;
    wire->routes = zeroed(host->size * sizeof *wire->routes);
    if (key)
        host->put(host, key, wire_address(wire));
    return GLASS_OK;
}

static inline void wire_close(struct wire *wire) {
    for (uint32_t peer = 0; peer < wire->host->size; peer++)
        if (wire->routes[peer].is_connected)
            close(wire->routes[peer].socket);
    close(wire->socket);
    free(wire->routes);
}

// Notes a peer's address. Is it on this host?
static inline bool wire_meet(struct wire *wire, uint32_t peer, glass_bytes address) {
    struct route *route = &wire->routes[peer];
    if (address.len != sizeof route->address)
        return false;
    memcpy(&route->address, address.start, address.len);
    return route->is_known = route->address.machine == wire->address.machine;
}

static inline int wire_connect(struct wire *wire, uint32_t to) {
    const glass_host *host = wire->host;
    struct route *route = &wire->routes[to];
    glass_bytes address;
    if (!route->is_known && host->get(host, to, wire->key, &address) != GLASS_OK)
        return GLASS_FAILED;
    if (!route->is_known && !wire_meet(wire, to, address))
        return host->fail(host, "it works only within one host");
    if ((route->socket = wire_socket()) < 0)
        return host->fail(host, strerror(errno));
    route->is_connected = true;
    struct sockaddr *name = (struct sockaddr *)&route->address.name;
    if (connect(route->socket, name, route->address.name_len) < 0)
        return host->lost(host, to, strerror(errno));
    return GLASS_OK;
}

// Returns GLASS_SENT, GLASS_FULL or GLASS_FAILED.
static inline int wire_send(struct wire *wire, uint32_t to, glass_bytes head, glass_bytes data) {
    struct route *route = &wire->routes[to];
    if (!route->is_connected && wire_connect(wire, to) != GLASS_OK)
        return GLASS_FAILED;
    struct stamp stamp = {route->address.secret, wire->host->rank};
    struct iovec parts[] = {
        {&stamp, sizeof stamp}, {(void *)head.start, head.len}, {(void *)data.start, data.len}};
    struct msghdr datagram = {.msg_iov = parts, .msg_iovlen = 3};
    route->is_refusing = sendmsg(route->socket, &datagram, MSG_NOSIGNAL) < 0;
    if (route->is_refusing && errno != EAGAIN)
        return wire->host->lost(wire->host, to, strerror(errno));
    return route->is_refusing ? GLASS_FULL : GLASS_SENT;
}

// Takes the next datagram, if there is one. Its data is good until the next call.
static inline bool wire_receive(struct wire *wire, uint32_t *from, void *head, size_t head_len,
                                glass_bytes *data) {
    struct stamp stamp;
    struct iovec parts[] = {{&stamp, sizeof stamp}, {head, head_len}, {wire->data, WIRE_MAX}};
    struct msghdr datagram = {.msg_iov = parts, .msg_iovlen = 3};
    for (ssize_t len; (len = recvmsg(wire->socket, &datagram, 0)) >= 0;) {
        if ((size_t)len < sizeof stamp + head_len || stamp.secret != wire->address.secret)
            continue;
        *from = stamp.from;
        *data = (glass_bytes){wire->data, len - sizeof stamp - head_len};
        return true;
    }
    return false;
}

static inline int wire_arm(struct wire *wire, const glass_sleep *sleep) {
    sleep->until_readable(sleep, wire->socket);
    for (uint32_t peer = 0; peer < wire->host->size; peer++)
        if (wire->routes[peer].is_refusing)
            sleep->until_writable(sleep, wire->routes[peer].socket);
    return GLASS_OK;
}
