// The bytes of connections and pipes. Buffers have no limit, so a send never waits.
#include "net_inner.h"

bool stream_can_receive(const Net *net, const NetCall *call, const Socket *socket) {
    if (socket->flags & (IS_ENDED | IS_WRITE_END) || !(socket->flags & IS_CONNECTED) ||
        socket->error || !call->size) {
        return true;
    }
    bool wants_all = call->flags & MSG_WAITALL && !(call->flags & MSG_DONTWAIT) &&
                     !(socket->flags & IS_NONBLOCKING);
    return wants_all ? socket_input_size(net, socket) >= (size_t)call->size : socket->queue != 0;
}

bool stream_read_may_grow(const Net *net, const NetCall *call, const Socket *socket) {
    Part parts[MOST_PARTS];
    return kept_copy(net, socket->queue, parts) && !(call->flags & MSG_WAITALL) &&
           kept_size(net, parts[0].bytes) - parts[0].offset < (size_t)call->size;
}

// Only a read that is a path's first split is cut anywhere, or two long ones would multiply.
static unsigned split_ways(const Net *net, const NetCall *call, size_t least, size_t size,
                           uint32_t *ways) {
    size_t places = net->state->splits || call->operation == OPERATION_SEND ? 1 : NET_SPLIT_PLACES;
    unsigned count = 0;
    for (size_t part = least ? least : 1;
         part < size && net->state->splits < net->settings.most_splits; part++) {
        part = part > least + places ? size - 1 : part;
        ways[count++] = NET_WAY(WAY_SHORT, part);
    }
    return count;
}

unsigned stream_ways(const Net *net, const NetCall *call, const Socket *socket, uint32_t *ways) {
    if (!(socket->flags & IS_CONNECTED) || socket->flags & IS_PIPE) {
        return 0;
    }
    size_t size = (size_t)call->size;
    if (call->function == NET_ioctl) {
        return split_ways(net, call, socket->known, socket_input_size(net, socket), ways);
    }
    if (call->operation == OPERATION_RECEIVE) {
        size_t input = call->flags & MSG_WAITALL ? 0 : socket_input_size(net, socket);
        size = input < size ? input : size;
    } else if (socket->flags & (IS_SHUT | IS_DESERTED) ||
               !(socket->flags & IS_NONBLOCKING || call->flags & MSG_DONTWAIT)) {
        size = 0;
    }
    bool sends = call->operation == OPERATION_SEND;
    unsigned count = split_ways(net, call, sends ? 0 : socket->known, size, ways);
    // That a peer has gone may not have been heard yet.
    if (sends && socket->link && socket->flags & IS_BROKEN &&
        !(socket->flags & (IS_SHUT | IS_PROMISED)) && net->state->delays < NET_DELAYS) {
        ways[count++] = NET_WAY(WAY_LATE, 0);
    }
    if (net_may_fail(net, WAY_RESET) && socket_is_internet(socket) &&
        !(socket->flags & IS_BROKEN)) {
        ways[count++] = NET_WAY(WAY_RESET, 0);
    }
    return count;
}

void stream_break(Net *net, NetCall *call, Socket *socket) {
    if (socket->link) {
        peers_ask(net, call, socket, ASK_RESET, 0, 0);
    }
    if (socket->other) {
        socket_reset(net, socket_other(net, socket));
    }
    socket_reset(net, socket);
    socket->error = ECONNRESET;
    socket->queue = socket->held = socket->known = 0;
    socket->flags |= IS_PROMISED;
}

static bool may_send(NetCall *call, Socket *socket) {
    if (socket->flags & IS_PIPE && !(socket->flags & IS_WRITE_END)) {
        return call_fails(call, EBADF);
    }
    if (socket->error) {
        call_fails(call, socket->error);
        socket->error = 0;
        return false;
    }
    if (socket->flags & (IS_SHUT | IS_BROKEN) || !(socket->flags & IS_CONNECTED)) {
        call->fault = call->flags & MSG_NOSIGNAL ? NET_FINE : NET_BROKEN_PIPE;
        return call_fails(call, EPIPE);
    }
    return true;
}

// A short write waits for its rest, as under Nagle's algorithm, so the peer is asked the same as if
// it had been whole.
static void send_to_peer(Net *net, NetCall *call, Socket *socket) {
    Part held = {0};
    kept_copy(net, socket->held, &held);
    if (kept_size(net, held.bytes) + kept_size(net, call->data) > NET_LONGEST_DATA) {
        call->fault = NET_NO_ROOM;
        return;
    }
    size_t size = kept_copy(net, held.bytes, net_scratch);
    size += kept_copy(net, call->data, net_scratch + size);
    held.bytes = net->host->keep(net_scratch, size);
    socket->held = net->host->keep(&held, sizeof held);
    if (NET_WAY_KIND(call->way) == WAY_SHORT) {
        socket_stir(net, socket);
    } else {
        peers_release(net, call, socket);
    }
}

void stream_send(Net *net, NetCall *call, Socket *socket) {
    call->traffic = TRAFFIC_OWN;
    call->result = call->size;
    if (NET_WAY_KIND(call->way) == WAY_LATE) {
        return;
    }
    if (!may_send(call, socket) || !call->size) {
        socket->flags |= call->error && socket->link ? IS_PROMISED : 0;
        return;
    }
    if (NET_WAY_KIND(call->way) == WAY_SHORT) {
        call->result = NET_WAY_AMOUNT(call->way);
        kept_copy(net, call->data, net_scratch);
        call->data = net->host->keep(net_scratch, (size_t)call->result);
        watches_renew(net, socket, false);
    }
    Socket *other = socket_other(net, socket);
    call_shows(call, TRAFFIC_OUT, other, socket->peer);
    if (other) {
        socket_deliver(net, call, other, call->data, 0);
    } else if (socket->link) {
        size_t input = kept_size(net, socket->queue);
        send_to_peer(net, call, socket);
        call->channel = kept_size(net, socket->queue) > input ? socket->serial : 0;
    } else {
        socket->flags |= IS_BROKEN; // TCP learns only now that nobody is there.
        net_note(net, KEY_ORDER, socket->serial, TOUCH_WRITE);
    }
}

static size_t take_bytes(Net *net, Socket *socket, size_t wanted, bool keeps_them) {
    Part parts[MOST_PARTS];
    size_t count = kept_copy(net, socket->queue, parts) / sizeof *parts;
    size_t taken = 0;
    size_t first = 0;
    while (first < count && taken < wanted) {
        Part *part = &parts[first];
        size_t size = 0;
        const uint8_t *bytes = net->host->bytes(part->bytes, &size);
        size_t more = size - part->offset < wanted - taken ? size - part->offset : wanted - taken;
        memcpy(net_scratch + taken, bytes + part->offset, more);
        taken += more;
        part->offset += (uint32_t)more;
        first += part->offset == size;
    }
    if (keeps_them) {
        socket->known = taken > socket->known ? (uint32_t)taken : socket->known;
        socket->flags |= socket->link ? IS_PROMISED : 0;
    } else {
        socket->known -= taken < socket->known ? (uint32_t)taken : socket->known;
        socket->queue = net->host->keep(parts + first, (count - first) * sizeof *parts);
        socket->flags &= socket->known || !socket->link ? ~0U : ~(uint32_t)IS_PROMISED;
    }
    return taken;
}

void stream_receive(Net *net, NetCall *call, Socket *socket) {
    call_shows(call, TRAFFIC_OWN, socket, socket->peer);
    if (socket->error && !socket->queue) {
        call_fails(call, socket->error);
        socket->error = 0;
        socket->flags |= IS_PROMISED;
    } else if (socket->flags & IS_WRITE_END || !(socket->flags & IS_CONNECTED)) {
        call_fails(call, socket->flags & IS_WRITE_END ? EBADF : ENOTCONN);
    } else {
        size_t wanted = NET_WAY_KIND(call->way) == WAY_SHORT ? NET_WAY_AMOUNT(call->way)
                        : call->size < NET_LONGEST_DATA      ? (size_t)call->size
                                                             : NET_LONGEST_DATA;
        size_t taken = take_bytes(net, socket, wanted, call->flags & MSG_PEEK);
        call->data = net->host->keep(net_scratch, taken);
        call->result = (int64_t)taken;
        call->traffic = TRAFFIC_IN;
        if (NET_WAY_KIND(call->way) == WAY_SHORT) {
            watches_renew(net, socket, false);
        }
    }
}
