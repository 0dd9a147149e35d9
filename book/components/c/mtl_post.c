// An MTL in C. Every message is sent at once, in pieces, and is matched when it is all there.
// That is simple, and lets a flood fill the receiver's memory.
#include "wire.h"

enum kind { PIECE, MATCHED, RECALL, RECALLED };

struct head {
    glass_envelope envelope;
    uint64_t ticket, len, offset; // the sender's ticket; the message's length; this piece's place
    uint32_t kind, is_synchronous;
};

// A send, a receive, a message or a completion, as it moves from list to list.
struct item {
    struct item *next;
    uint64_t ticket;
    uint32_t peer;
    struct head head;
    glass_pattern pattern;
    glass_status status;
    char *data;
    size_t room;
};

struct list {
    struct item *first, **end;
};

struct post {
    struct wire wire;
    struct list outgoing, unanswered, posted, unexpected, completed;
    struct item **arriving; // by sender
};

static struct item *copy_of(struct item item) {
    return memcpy(zeroed(sizeof item), &item, sizeof item);
}

static void append(struct list *list, struct item *item) {
    item->next = NULL;
    *(list->first ? list->end : &list->first) = item;
    list->end = &item->next;
}

static struct item *unlink_at(struct list *list, struct item **place) {
    struct item *item = *place;
    if (item && !(*place = item->next))
        list->end = place;
    return item;
}

static struct item **find_ticket(struct list *list, uint64_t ticket) {
    struct item **place = &list->first;
    while (*place && (*place)->ticket != ticket)
        place = &(*place)->next;
    return place;
}

static struct item **find_message(struct post *post, glass_pattern pattern) {
    struct item **place = &post->unexpected.first;
    while (*place && !glass_accepts(pattern, (*place)->head.envelope))
        place = &(*place)->next;
    return place;
}

static glass_status status_of(const struct item *message) {
    const struct head *head = &message->head;
    return (glass_status){head->envelope.source, head->envelope.tag, head->len, false};
}

static void discard(struct item *message) {
    free(message->data);
    free(message);
}

static void tell(struct post *post, uint32_t peer, enum kind kind, uint64_t ticket) {
    struct item notice = {.peer = peer, .head = {.ticket = ticket, .kind = kind}};
    append(&post->outgoing, copy_of(notice));
}

// Sends all that the wire takes. Once a peer has refused, the rest for it waits, to keep the order.
static int flush(struct post *post) {
    int moved = 0;
    for (uint32_t peer = 0; post->outgoing.first && peer < post->wire.host->size; peer++)
        post->wire.routes[peer].is_refusing = false;
    for (struct item **place = &post->outgoing.first, *item; (item = *place);) {
        struct head *head = &item->head;
        size_t left = head->len - head->offset;
        glass_bytes piece = {left ? item->data + head->offset : NULL,
                             left < WIRE_MAX ? left : WIRE_MAX};
        int code = GLASS_FULL;
        if (!post->wire.routes[item->peer].is_refusing)
            code = wire_send(&post->wire, item->peer, (glass_bytes){head, sizeof *head}, piece);
        if (code == GLASS_FAILED)
            return code;
        if (code == GLASS_FULL) {
            place = &item->next;
            continue;
        }
        moved = 1;
        if ((head->offset += piece.len) < head->len)
            continue;
        unlink_at(&post->outgoing, place);
        if (head->kind == PIECE)
            append(head->is_synchronous ? &post->unanswered : &post->completed, item);
        else
            free(item);
    }
    return moved;
}

// ANCHOR: match
static void match(struct post *post, struct item *receive, struct item *message) {
    receive->status = status_of(message);
    size_t len = message->head.len < receive->room ? message->head.len : receive->room;
    if (len > 0)
        memcpy(receive->data, message->data, len);
    append(&post->completed, receive);
    if (message->head.is_synchronous)
        tell(post, message->peer, MATCHED, message->head.ticket);
    discard(message);
}

static int irecv(void *self, uint64_t ticket, glass_pattern pattern, void *into, size_t room) {
    struct post *post = self;
    struct item *receive =
        copy_of((struct item){.ticket = ticket, .pattern = pattern, .data = into, .room = room});
    struct item *message = unlink_at(&post->unexpected, find_message(post, pattern));
    if (message)
        match(post, receive, message);
    else
        append(&post->posted, receive);
    return flush(post);
}
// ANCHOR_END: match

static int isend(void *self, uint64_t ticket, uint32_t to, glass_envelope envelope,
                 glass_bytes data, bool synchronous) {
    struct post *post = self;
    // A long send waits for its receive too, so that a loop of them cannot run far ahead.
    struct head head = {envelope, ticket, data.len, 0, PIECE, synchronous || data.len > WIRE_MAX};
    struct item send = {.ticket = ticket, .peer = to, .head = head, .data = (char *)data.start};
    append(&post->outgoing, copy_of(send));
    return flush(post);
}

static int probe(void *self, glass_pattern pattern, glass_status *status, uint64_t *claim) {
    struct post *post = self;
    struct item **place = find_message(post, pattern);
    if (!*place)
        return 0;
    *status = status_of(*place);
    if (claim)
        *claim = (uintptr_t)unlink_at(&post->unexpected, place);
    return 1;
}

static int imrecv(void *self, uint64_t ticket, uint64_t claim, void *into, size_t room) {
    struct item *receive = copy_of((struct item){.ticket = ticket, .data = into, .room = room});
    match(self, receive, (struct item *)(uintptr_t)claim);
    return flush(self);
}

static void finish(struct post *post, struct list *list, uint64_t ticket, bool cancelled) {
    struct item *item = unlink_at(list, find_ticket(list, ticket));
    if (item) {
        item->status.cancelled = cancelled;
        append(&post->completed, item);
    }
}

// A send that does not wait for its receive completes anyway, and so is never recalled.
static int cancel(void *self, uint64_t ticket) {
    struct post *post = self;
    finish(post, &post->posted, ticket, true);
    struct item *send = *find_ticket(&post->unanswered, ticket);
    if (!send)
        send = *find_ticket(&post->outgoing, ticket);
    if (send && send->head.is_synchronous)
        tell(post, send->peer, RECALL, ticket);
    return flush(post);
}

static void take_piece(struct post *post, uint32_t from, struct head head, glass_bytes piece) {
    if (head.offset == 0)
        post->arriving[from] =
            copy_of((struct item){.peer = from, .head = head, .data = zeroed(head.len + 1)});
    struct item *message = post->arriving[from];
    memcpy(message->data + head.offset, piece.start, piece.len);
    if (head.offset + piece.len < head.len)
        return;
    post->arriving[from] = NULL;
    struct item **place = &post->posted.first;
    while (*place && !glass_accepts((*place)->pattern, head.envelope))
        place = &(*place)->next;
    if (*place)
        match(post, unlink_at(&post->posted, place), message);
    else
        append(&post->unexpected, message);
}

static void give_back(struct post *post, uint32_t from, uint64_t ticket) {
    struct item **place = &post->unexpected.first;
    while (*place && ((*place)->peer != from || (*place)->head.ticket != ticket))
        place = &(*place)->next;
    if (*place) {
        discard(unlink_at(&post->unexpected, place));
        tell(post, from, RECALLED, ticket);
    }
}

// ANCHOR: progress
static int progress(void *self, const glass_completions *completions) {
    struct post *post = self;
    struct head head;
    glass_bytes piece;
    uint32_t from;
    bool came = wire_receive(&post->wire, &from, &head, sizeof head, &piece);
    if (came && head.kind == PIECE)
        take_piece(post, from, head, piece);
    else if (came && head.kind == RECALL)
        give_back(post, from, head.ticket);
    else if (came)
        finish(post, &post->unanswered, head.ticket, head.kind == RECALLED);
    int left = flush(post);
    for (struct item *item; (item = unlink_at(&post->completed, &post->completed.first));) {
        completions->complete(completions, item->ticket, item->status);
        free(item);
    }
    return left == GLASS_FAILED ? GLASS_FAILED : came || left;
}
// ANCHOR_END: progress

static int arm(void *self, const glass_sleep *sleep) {
    struct post *post = self;
    if (post->completed.first)
        sleep->at_most(sleep, 0);
    return wire_arm(&post->wire, sleep);
}

static int open_mtl(const glass_host *host, void **self) {
    struct post *post = *self = zeroed(sizeof *post);
    if (wire_open(&post->wire, host, "mtl_post") != GLASS_OK) {
        free(post);
        return GLASS_FAILED;
    }
    post->arriving = zeroed(host->size * sizeof *post->arriving);
    return GLASS_OK;
}

static void close_mtl(void *self) {
    struct post *post = self;
    while (post->unexpected.first)
        discard(unlink_at(&post->unexpected, &post->unexpected.first));
    while (post->posted.first)
        free(unlink_at(&post->posted, &post->posted.first));
    wire_close(&post->wire);
    free(post->arriving);
    free(post);
}

static const glass_mtl_table table = {
    .open = open_mtl, .close = close_mtl, .isend = isend, .irecv = irecv, .probe = probe,
    .imrecv = imrecv, .cancel = cancel, .progress = progress, .arm = arm,
};

const glass_component *glass_mca_component(void) {
    static const glass_component component = {
        GLASS_INTERFACE_VERSION, "mtl", "post", NULL, 0, &table, NULL};
    return &component;
}
