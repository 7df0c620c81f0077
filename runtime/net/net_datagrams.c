// Datagrams, and their faults. One that stays inside, or comes from a peer, meets its fault as it
// is awaited or received. One that goes to a peer meets it as it is sent.
#include "net_inner.h"

enum {
    LONGEST_DATAGRAM = 65507,
    FARTHEST_OVERTAKING = 8,
};

static Kept destination_of(const NetCall *call, const Socket *socket) {
    return call->address ? call->address : socket->remote;
}

bool datagram_may_be_lost(const Net *net, const Socket *socket) {
    return socket->kind == KIND_DATAGRAM && socket_is_internet(socket) && socket->queue &&
           !(socket->flags & IS_PROMISED) && net_may_fail(net, WAY_LOSS);
}

unsigned datagram_ways(Net *net, const NetCall *call, const Socket *socket, uint32_t *ways) {
    bool sends = call->operation == OPERATION_SEND;
    Kept destination = destination_of(call, socket);
    if (!socket_is_internet(socket) ||
        (sends ? !destination || address_route(net, socket, destination) != ROUTE_PEER
               : !socket->queue || call->flags & MSG_PEEK)) {
        return 0;
    }
    unsigned count = 0;
    if (sends ? net_may_fail(net, WAY_LOSS) : datagram_may_be_lost(net, socket)) {
        ways[count++] = NET_WAY(WAY_LOSS, 0);
    }
    if (net_may_fail(net, WAY_DUP)) {
        ways[count++] = NET_WAY(WAY_DUP, 0);
    }
    size_t places = sends ? 1 + !socket->held : kept_size(net, socket->queue) / sizeof(Part);
    for (size_t i = 1; i < places && i <= FARTHEST_OVERTAKING && net_may_fail(net, WAY_REORDER);
         i++) {
        ways[count++] = NET_WAY(WAY_REORDER, i);
    }
    return count;
}

static void send_to_peer(Net *net, NetCall *call, Socket *socket, Kept destination) {
    NetWayKind way = NET_WAY_KIND(call->way);
    if (!socket->link &&
        !peers_ask(net, call, socket, ASK_BIND, address_loopback(net, socket->family, 0), 0)) {
        return;
    }
    if (way == WAY_REORDER) {
        socket->held = net->host->keep(&(Part){call->data, destination}, sizeof(Part));
        socket_stir(net, socket);
    } else if (way != WAY_LOSS) {
        for (int copies = way == WAY_DUP ? 2 : 1; copies--;) {
            peers_ask(net, call, socket, ASK_SEND, destination, call->data);
        }
        peers_release(net, call, socket);
        call_shows(call, TRAFFIC_OUT, NULL, socket->peer);
    }
}

static bool takes_from(const Net *net, const Socket *socket, Kept sender) {
    Address wanted = address_of(net, socket->remote);
    Address from = address_of(net, sender);
    return !socket->remote || address_port(&wanted) == address_port(&from);
}

void datagram_send(Net *net, NetCall *call, Socket *socket) {
    Kept destination = destination_of(call, socket);
    call->traffic = TRAFFIC_OWN;
    if (socket->error || call->size > LONGEST_DATAGRAM || (!destination && !socket->other)) {
        call_fails(call, socket->error ? socket->error : destination ? EMSGSIZE : EDESTADDRREQ);
        socket->error = 0;
        return;
    }
    call->result = call->size;
    Kept from = address_seen(net, socket);
    Route route = destination ? address_route(net, socket, destination) : ROUTE_INSIDE;
    if (route == ROUTE_INSIDE) {
        Socket *other = destination ? address_owner(net, destination, KIND_DATAGRAM)
                                    : socket_other(net, socket);
        if (takes_from(net, other, from)) {
            socket_deliver(net, call, other, call->data, from);
            call_shows(call, TRAFFIC_OUT, other, 0);
        }
    } else if (route == ROUTE_PEER) {
        send_to_peer(net, call, socket, destination);
    } else if (route == ROUTE_UNKNOWN) {
        call->fault = NET_UNANSWERED;
    } else if (!socket_is_internet(socket)) {
        call_fails(call, ENOENT);
    } else if (socket->remote) {
        socket->error = ECONNREFUSED;
        socket_stir(net, socket);
    }
}

static Part take_datagram(Net *net, Socket *socket, size_t place, bool keeps_it) {
    Part parts[MOST_PARTS];
    size_t count = kept_copy(net, socket->queue, parts) / sizeof *parts;
    Part taken = parts[place];
    if (!keeps_it) {
        memmove(parts + place, parts + place + 1, (--count - place) * sizeof *parts);
        socket->queue = net->host->keep(parts, count * sizeof *parts);
        socket->flags &= ~(uint32_t)IS_PROMISED;
    }
    return taken;
}

void datagram_lose(Net *net, NetCall *call, Socket *socket) {
    take_datagram(net, socket, 0, false);
    call_shows(call, TRAFFIC_OWN, socket, socket->peer);
}

void datagram_receive(Net *net, NetCall *call, Socket *socket) {
    call->traffic = TRAFFIC_OWN;
    if (socket->error) {
        call_fails(call, socket->error);
        socket->error = 0;
    } else if (socket->queue) {
        Part part = take_datagram(net, socket, NET_WAY_AMOUNT(call->way),
                                  call->flags & MSG_PEEK || NET_WAY_KIND(call->way) == WAY_DUP);
        size_t size = kept_copy(net, part.bytes, net_scratch);
        call->is_truncated = size > (size_t)call->size;
        call->data = net->host->keep(net_scratch, call->is_truncated ? (size_t)call->size : size);
        call->result = call->flags & MSG_TRUNC || !call->is_truncated ? (int64_t)size : call->size;
        call->address = part.from;
        call_shows(call, TRAFFIC_IN, socket, socket->peer);
    }
}
