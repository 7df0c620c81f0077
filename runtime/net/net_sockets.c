// Sockets and descriptors: their making and their end, and the input that comes to them.
#include "net_inner.h"

enum {
    SERIALS = 200,
    KEYS_OF_A_KIND = 256,
};

uint8_t net_scratch[sizeof(NetRecord) + NET_LONGEST_ADDRESS + NET_LONGEST_DATA];

size_t kept_size(const Net *net, Kept kept) {
    size_t size = 0;
    if (kept) {
        net->host->bytes(kept, &size);
    }
    return size;
}

size_t kept_copy(const Net *net, Kept kept, void *copy) {
    size_t size = 0;
    if (kept) {
        const void *bytes = net->host->bytes(kept, &size);
        memcpy(copy, bytes, size);
    }
    return size;
}

void net_note(const Net *net, NetKey key, unsigned number, NetTouch touch) {
    if (net->host->touch) {
        net->host->touch(key * KEYS_OF_A_KIND + number, touch);
    }
}

Socket *socket_at(Net *net, unsigned process, int descriptor) {
    static Socket console = {KIND_CONSOLE};
    if (descriptor < 0 || descriptor >= NET_DESCRIPTORS) {
        return NULL;
    }
    unsigned entry = net->state->descriptors[process][descriptor];
    if (entry == NEVER_OPEN || entry == WAS_CLOSED) {
        return entry == NEVER_OPEN && descriptor <= 2 ? &console : NULL;
    }
    return &net->state->sockets[entry - 1];
}

Socket *socket_create(Net *net, NetCall *call, unsigned kind, unsigned family) {
    NetState *state = net->state;
    unsigned slot = 0;
    while (slot < NET_SOCKETS && state->sockets[slot].kind != KIND_FREE) {
        slot++;
    }
    if (slot == NET_SOCKETS) {
        call->fault = NET_NO_ROOM;
        return NULL;
    }
    state->socket_count = slot < state->socket_count ? state->socket_count : (uint8_t)(slot + 1);
    state->serial = (uint8_t)(state->serial % SERIALS + 1);
    Socket *socket = &state->sockets[slot];
    socket->kind = (uint8_t)kind;
    socket->family = (uint8_t)family;
    socket->process = call->process;
    socket->serial = state->serial;
    return socket;
}

Socket *socket_other(Net *net, const Socket *socket) {
    return socket->other ? &net->state->sockets[socket->other - 1] : NULL;
}

void socket_pair(Net *net, Socket *left, Socket *right) {
    left->other = (uint8_t)(socket_slot(net, right) + 1);
    right->other = (uint8_t)(socket_slot(net, left) + 1);
    left->flags |= IS_CONNECTED;
    right->flags |= IS_CONNECTED;
}

void socket_open(Net *net, NetCall *call, const Socket *socket, int least) {
    net_note(net, KEY_DESCRIPTORS, call->process, TOUCH_WRITE);
    int descriptor = least;
    uint8_t *entries = net->state->descriptors[call->process];
    while (socket_at(net, call->process, descriptor)) {
        descriptor++;
    }
    if (descriptor < 0 || descriptor >= NET_DESCRIPTORS) {
        call->fault = NET_NO_ROOM;
        return;
    }
    entries[descriptor] = (uint8_t)(socket_slot(net, socket) + 1);
    call->result = descriptor;
}

void socket_stir(Net *net, Socket *socket) {
    net_note(net, KEY_ORDER, socket->serial, TOUCH_WRITE);
    net_note(net, KEY_LEVEL, socket->serial, TOUCH_ADD);
    watches_renew(net, socket, false);
}

void socket_deliver(Net *net, NetCall *call, Socket *socket, Kept bytes, Kept from) {
    Part parts[MOST_PARTS];
    size_t count = kept_copy(net, socket->queue, parts) / sizeof *parts;
    if (count == MOST_PARTS) {
        call->fault = NET_NO_ROOM;
        return;
    }
    parts[count++] = (Part){bytes, from};
    socket->queue = net->host->keep(parts, count * sizeof *parts);
    socket_stir(net, socket);
}

void socket_end_input(Net *net, Socket *socket) {
    socket->flags |= IS_ENDED;
    socket_stir(net, socket);
}

void socket_reset(Net *net, Socket *socket) {
    net_note(net, KEY_LIFE, socket->serial, TOUCH_WRITE);
    socket->error = socket->flags & IS_ENDED ? socket->error : ECONNRESET;
    socket->flags |= IS_DESERTED | IS_BROKEN;
    socket_end_input(net, socket);
}

size_t socket_input_size(const Net *net, const Socket *socket) {
    Part parts[MOST_PARTS];
    size_t size = 0;
    for (size_t i = kept_copy(net, socket->queue, parts) / sizeof *parts; i--;) {
        size += kept_size(net, parts[i].bytes) - parts[i].offset;
    }
    return size;
}

uint32_t socket_events(const Socket *socket) {
    uint32_t flags = socket->flags;
    uint32_t input = socket->queue || socket->counter ? POLLIN : 0;
    if (flags & IS_PIPE) {
        return flags & IS_WRITE_END ? POLLOUT | (flags & IS_DESERTED ? POLLERR : 0)
                                    : input | (flags & IS_ENDED ? POLLHUP : 0);
    }
    bool is_hung_up = flags & IS_BROKEN || (flags & IS_ENDED && flags & IS_SHUT) ||
                      (socket->kind == KIND_STREAM && !(flags & IS_CONNECTED));
    return input | (flags & IS_ENDED ? POLLIN | POLLRDHUP : 0) | (socket->error ? POLLERR : 0) |
           (is_hung_up ? POLLHUP : 0) | (socket->kind == KIND_LISTENER ? 0 : POLLOUT);
}

// To close a connection with input unread resets it.
static void desert(Net *net, Socket *other, bool resets) {
    other->other = 0;
    if (resets && other->kind == KIND_STREAM && !(other->flags & IS_PIPE)) {
        socket_reset(net, other);
        return;
    }
    other->flags |= IS_DESERTED | (socket_is_internet(other) ? 0 : IS_BROKEN);
    if (other->kind == KIND_STREAM) {
        socket_end_input(net, other);
    }
}

static void destroy(Net *net, NetCall *call, Socket *socket, bool resets) {
    uint8_t backlog[NET_SOCKETS];
    size_t count = socket->kind == KIND_LISTENER ? kept_copy(net, socket->queue, backlog) : 0;
    if (socket->kind == KIND_LISTENER || socket->kind == KIND_DATAGRAM) {
        net_note(net, KEY_PORTS, 0, TOUCH_WRITE);
    }
    net_note(net, KEY_LIFE, socket->serial, TOUCH_WRITE);
    net_note(net, KEY_LEVEL, socket->serial, TOUCH_READ);
    peers_release(net, call, socket);
    if (socket->link && socket->kind == KIND_STREAM && !(socket->flags & IS_BROKEN)) {
        peers_ask(net, call, socket, resets ? ASK_RESET : ASK_CLOSE, 0, 0);
    }
    if (socket->other) {
        desert(net, socket_other(net, socket), resets || socket->queue);
    }
    watches_renew(net, socket, true);
    memset(socket, 0, sizeof *socket);
    for (size_t i = 0; i < count; i++) {
        destroy(net, call, &net->state->sockets[backlog[i]], true);
    }
    NetState *state = net->state;
    while (state->socket_count && state->sockets[state->socket_count - 1].kind == KIND_FREE) {
        state->socket_count--;
    }
}

void descriptor_close(Net *net, NetCall *call, int descriptor) {
    uint8_t *entries = net->state->descriptors[call->process];
    uint8_t entry = entries[descriptor];
    net_note(net, KEY_DESCRIPTORS, call->process, TOUCH_WRITE);
    entries[descriptor] = WAS_CLOSED;
    if (entry != NEVER_OPEN && entry != WAS_CLOSED && !memchr(entries, entry, NET_DESCRIPTORS)) {
        Socket *socket = &net->state->sockets[entry - 1];
        destroy(net, call, socket, socket->flags & IS_ABRUPT);
    }
}
