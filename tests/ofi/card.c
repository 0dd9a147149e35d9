// Stands in for libfabric, and makes its tcp provider as demanding as a hardware one. CARD in the
// environment picks a row of the table. A caller that breaks one of the card's rules is aborted.
//
// Every card also refuses some operations as if its queue were full, and reports completions late
// and out of order. With CARD_FAULT=deaf it loses what it is to send, and with =error it fails to.
#include <dlfcn.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BASIC = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY };

// The longest messages are shorter than the real ones, so that tests get past them.
static const struct card {
    const char *name, *provider;
    uint64_t mode;
    int mr_mode, tag_bits, has_descriptor;
    size_t inject_size, max_msg_size, iov_limit, receives;
} CARDS[] = {
    {"verbs", "verbs;ofi_rxm", 0, FI_MR_LOCAL | BASIC, 64, 1, 0, 50000, 4, 256},
    {"efa", "efa", 0, BASIC, 64, 0, 64, 1 << 30, 4, 256},
    {"cxi", "cxi", 0, FI_MR_ENDPOINT | FI_MR_ALLOCATED, 48, 1, 64, 1 << 20, 1, 256},
    {"psm3", "psm3", FI_CONTEXT, 0, 60, 1, 64, 1 << 20, 1, 256},
    {"opx", "opx", FI_CONTEXT2 | FI_ASYNC_IOV, 0, 64, 0, 64, 1 << 20, 1, 256},
    // No real one is so poor: many envelopes share a tag, and it holds few receives.
    {"worst", "worst", FI_CONTEXT2, FI_MR_LOCAL | FI_MR_ENDPOINT, 6, 0, 0, 20000, 1, 12},
}, *card;

#define RULE(holds) ((holds) || (fprintf(stderr, "card: broken rule: %s\n", #holds), abort(), 0))
#define REAL(function) ((__typeof__(&function))dlsym(dlopen("libfabric.so.1", RTLD_NOW), #function))

static struct fi_info *tcp;
static struct fi_ops_fabric fabric_ops, real_fabric;
static struct fi_ops_domain domain_ops, real_domain;
static struct fi_ops_tagged tagged_ops, real_tagged;
static struct fi_ops_cq cq_ops, real_cq;
static atomic_int threads_inside;
static int regions, is_open;

static int has_fault(const char *fault) { return getenv("CARD_FAULT") && !strcmp(getenv("CARD_FAULT"), fault); }

// Registration.

struct region {
    struct fid_mr mr;
    const char *start, *end;
    uint64_t access;
    int is_bound, is_enabled;
};

static int is_in_use(const struct region *);

static int close_region(struct fid *fid) {
    ((struct region *)fid)->is_enabled = 0;
    RULE(!is_open || !is_in_use((struct region *)fid));
    regions--;
    return 0;
}

static int bind_region(struct fid *fid, struct fid *to, uint64_t flags) {
    RULE(card->mr_mode & FI_MR_ENDPOINT && to->fclass == FI_CLASS_EP && flags == 0);
    ((struct region *)fid)->is_bound = 1;
    return 0;
}

static int enable_region(struct fid *fid, int command, void *) {
    RULE(command == FI_ENABLE && ((struct region *)fid)->is_bound);
    ((struct region *)fid)->is_enabled = 1;
    return 0;
}

static int register_region(struct fid *, const void *start, size_t len, uint64_t access, uint64_t,
                           uint64_t key, uint64_t, struct fid_mr **mr, void *) {
    static struct fi_ops ops = {.close = close_region, .bind = bind_region, .control = enable_region};
    static uint64_t next_key;
    RULE(len > 0 && (card->mr_mode & FI_MR_PROV_KEY || key >= next_key));
    next_key = key + 1;
    struct region *region = malloc(sizeof *region); // Never freed, so that a late use is seen.
    *region = (struct region){.mr = {.fid.ops = &ops, .mem_desc = region}, start, (char *)start + len, access,
                              .is_enabled = !(card->mr_mode & FI_MR_ENDPOINT)};
    *mr = &region->mr;
    regions++;
    return 0;
}

// Operations, each remembered until its completion is read.

static struct operation {
    unsigned char *context;
    const struct iovec *iov;
    struct iovec first;
    struct region *region;
    int is_receive;
    struct operation *next;
} *operations;
static size_t receives;

static size_t context_size(void) {
    return card->mode & FI_CONTEXT2 ? sizeof(struct fi_context2) : card->mode & FI_CONTEXT ? sizeof(struct fi_context) : 0;
}

static int is_in_use(const struct region *region) {
    const struct operation *operation = operations;
    while (operation && operation->region != region)
        operation = operation->next;
    return operation != NULL;
}

static int is_full(void) { return rand() % 8 == 0; }

static void check_tag(uint64_t bits) { RULE(card->tag_bits == 64 || bits >> card->tag_bits == 0); }

static void check_memory(const struct fi_msg_tagged *message, uint64_t access) {
    const struct iovec *iov = message->msg_iov;
    size_t len = 0, count = message->iov_count;
    RULE(count <= card->iov_limit);
    for (size_t i = 0; i < count; len += iov[i++].iov_len) {
        const struct region *region = message->desc[i];
        const char *start = iov[i].iov_base;
        if (card->mr_mode & FI_MR_LOCAL)
            RULE(region && region->is_enabled && region->access & access && start >= region->start &&
                 start + iov[i].iov_len <= region->end);
    }
    RULE(len <= card->max_msg_size);
}

static ssize_t started(ssize_t answer, const struct fi_msg_tagged *message, int is_receive) {
    if (answer != 0)
        return answer;
    struct operation *operation = malloc(sizeof *operation);
    *operation = (struct operation){message->context, message->msg_iov, *message->msg_iov, *message->desc,
                                    is_receive, operations};
    memset(message->context, 0xa5, context_size());
    operations = operation;
    receives += is_receive;
    return 0;
}

static void ended(void *context) {
    struct operation **place = &operations;
    while (*place && (*place)->context != context)
        place = &(*place)->next;
    struct operation *operation = *place;
    if (!operation)
        return; // It was a peek.
    for (size_t i = 0; i < context_size(); i++)
        RULE(operation->context[i] == 0xa5);
    RULE(!(card->mode & FI_ASYNC_IOV) || !memcmp(operation->iov, &operation->first, sizeof operation->first));
    RULE(!operation->region || operation->region->is_enabled);
    receives -= operation->is_receive;
    *place = operation->next;
    free(operation);
}

// The real provider knows nothing of our regions.
static struct fi_msg_tagged *unregistered(struct fi_msg_tagged *copy, const struct fi_msg_tagged *message) {
    *copy = *message;
    copy->desc = NULL;
    return copy;
}

static ssize_t start_send(struct fid_ep *ep, const struct fi_msg_tagged *message, uint64_t flags) {
    struct fi_msg_tagged copy;
    check_tag(message->tag);
    check_memory(message, FI_SEND);
    if (has_fault("error"))
        return -FI_EHOSTUNREACH;
    if (is_full() || has_fault("deaf"))
        return -FI_EAGAIN;
    return started(real_tagged.sendmsg(ep, unregistered(&copy, message), flags), message, 0);
}

static ssize_t inject(struct fid_ep *ep, const void *data, size_t len, fi_addr_t to, uint64_t tag) {
    check_tag(tag);
    RULE(len <= card->inject_size);
    if (has_fault("error"))
        return -FI_EHOSTUNREACH;
    return has_fault("deaf") ? 0 : is_full() ? -FI_EAGAIN : real_tagged.inject(ep, data, len, to, tag);
}

static ssize_t start_receive(struct fid_ep *ep, const struct fi_msg_tagged *message, uint64_t flags) {
    struct fi_msg_tagged copy;
    check_tag(message->tag | message->ignore);
    if (flags & FI_PEEK) {
        memset(message->context, 0xa5, context_size());
        return real_tagged.recvmsg(ep, message, flags);
    }
    check_memory(message, FI_RECV);
    if (is_full() || receives >= card->receives)
        return -FI_EAGAIN;
    return started(real_tagged.recvmsg(ep, unregistered(&copy, message), flags), message, 1);
}

// Now and then one completion is held back while a few later reads return others.
static ssize_t read_queue(struct fid_cq *cq, void *room, size_t count) {
    static struct fi_cq_tagged_entry held;
    static int reads_to_hold;
    struct fi_cq_tagged_entry *entries = room;
    if (count == 0) // The real fi_trywait asks so whether there is anything to read.
        return reads_to_hold > 0 ? 0 : real_cq.read(cq, room, 0);
    RULE(threads_inside++ == 0);
    ssize_t found = 1;
    if (reads_to_hold > 0 && --reads_to_hold == 0) {
        entries[0] = held;
    } else if ((found = real_cq.read(cq, entries, count)) > 0 && reads_to_hold == 0 && rand() % 4 == 0) {
        held = entries[0];
        entries[0] = entries[--found];
        reads_to_hold = 1 + rand() % 6;
    }
    for (ssize_t i = 0; i < found; i++)
        ended(entries[i].op_context);
    threads_inside--;
    return found == 0 ? -FI_EAGAIN : found;
}

static ssize_t read_error(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags) {
    ssize_t found = real_cq.readerr(cq, entry, flags);
    if (found > 0)
        ended(entry->op_context);
    return found;
}

// Objects. Each is the real one, with a changed copy of its table.

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes, struct fid_cq **cq, void *context) {
    if (attributes->wait_obj == FI_WAIT_FD && !card->has_descriptor)
        return -FI_ENOSYS;
    RULE(real_domain.cq_open(domain, attributes, cq, context) == 0);
    cq_ops = real_cq = *(*cq)->ops;
    cq_ops.read = read_queue, cq_ops.readerr = read_error;
    (*cq)->ops = &cq_ops;
    return 0;
}

static int (*real_close_endpoint)(struct fid *);

static int close_endpoint(struct fid *ep) {
    RULE(!(card->mr_mode & FI_MR_ENDPOINT) || regions == 0);
    is_open = 0;
    return real_close_endpoint(ep);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *, struct fid_ep **ep, void *context) {
    static struct fi_ops ops;
    RULE(real_domain.endpoint(domain, tcp, ep, context) == 0);
    ops = *(*ep)->fid.ops, real_close_endpoint = ops.close, ops.close = close_endpoint;
    (*ep)->fid.ops = &ops, is_open = 1;
    real_tagged = *(*ep)->tagged;
    tagged_ops = (struct fi_ops_tagged){.sendmsg = start_send, .inject = inject, .recvmsg = start_receive};
    (*ep)->tagged = &tagged_ops;
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *, struct fid_domain **domain, void *context) {
    static struct fi_ops_mr mr_ops = {.size = sizeof mr_ops, .reg = register_region};
    RULE(real_fabric.domain(fabric, tcp, domain, context) == 0);
    domain_ops = real_domain = *(*domain)->ops;
    domain_ops.cq_open = open_queue, domain_ops.endpoint = open_endpoint;
    (*domain)->ops = &domain_ops, (*domain)->mr = &mr_ops;
    return 0;
}

static int (*real_close)(struct fid *);

static int close_fabric(struct fid *fabric) {
    RULE(regions == 0);
    return real_close(fabric);
}

int fi_fabric(struct fi_fabric_attr *, struct fid_fabric **fabric, void *context) {
    static struct fi_ops ops;
    RULE(REAL(fi_fabric)(tcp->fabric_attr, fabric, context) == 0);
    fabric_ops = real_fabric = *(*fabric)->ops, ops = *(*fabric)->fid.ops;
    fabric_ops.domain = open_domain, real_close = ops.close, ops.close = close_fabric;
    (*fabric)->ops = &fabric_ops, (*fabric)->fid.ops = &ops;
    return 0;
}

// Like a real provider, it makes no offer to a caller that has not agreed to its modes.
int fi_getinfo(uint32_t version, const char *, const char *, uint64_t, const struct fi_info *hints,
               struct fi_info **offer) {
    for (card = CARDS; strcmp(card->name, getenv("CARD")); card++)
        RULE(card + 1 < CARDS + sizeof CARDS / sizeof *CARDS);
    const char *wanted = hints->fabric_attr->prov_name;
    *offer = NULL;
    if (card->mode & ~hints->mode || card->mr_mode & ~hints->domain_attr->mr_mode ||
        (wanted && strncmp(wanted, card->provider, strlen(wanted))))
        return -FI_ENODATA;
    struct fi_info *ours = fi_dupinfo(hints);
    ours->fabric_attr->prov_name = strdup("tcp"), ours->domain_attr->name = strdup("lo");
    RULE(REAL(fi_getinfo)(version, NULL, NULL, 0, ours, &tcp) == 0);

    struct fi_info *info = *offer = fi_dupinfo(tcp);
    info->fabric_attr->prov_name = strdup(card->provider), info->domain_attr->name = strdup("card0");
    info->mode = card->mode, info->domain_attr->mr_mode = card->mr_mode;
    info->ep_attr->mem_tag_format = 0xaaaaaaaaaaaaaaaa >> (64 - card->tag_bits);
    info->ep_attr->max_msg_size = card->max_msg_size, info->tx_attr->inject_size = card->inject_size;
    info->tx_attr->iov_limit = info->rx_attr->iov_limit = card->iov_limit;
    info->rx_attr->size = card->receives;
    return 0;
}

uint32_t fi_version(void) { return REAL(fi_version)(); }
struct fi_info *fi_dupinfo(const struct fi_info *info) { return REAL(fi_dupinfo)(info); }
void fi_freeinfo(struct fi_info *info) { REAL(fi_freeinfo)(info); }
const char *fi_strerror(int error) { return REAL(fi_strerror)(error); }
