// Making and shutting connections.
#include "net_inner.h"

void backlog_add(Net *net, Socket *listener, Socket *socket) {
    uint8_t backlog[NET_SOCKETS];
    size_t count = kept_copy(net, listener->queue, backlog);
    backlog[count++] = (uint8_t)socket_slot(net, socket);
    listener->queue = net->host->keep(backlog, count);
    socket->process = listener->process;
    socket->local = address_seen(net, listener);
    socket->timeout = listener->timeout;
    socket_stir(net, listener);
}

void apply_listen(Net *net, NetCall *call, Socket *socket) {
    if (socket->kind == KIND_LISTENER) {
        return;
    }
    if (socket->kind != KIND_STREAM || socket->flags & IS_CONNECTED) {
        call_fails(call, socket->kind == KIND_STREAM ? EINVAL : EOPNOTSUPP);
        return;
    }
    address_seen(net, socket);
    if (address_owner(net, socket->local, KIND_LISTENER)) {
        call->fault = socket->flags & IS_SHARING_PORT ? NET_UNMODELLED : NET_FINE;
        call_fails(call, EADDRINUSE);
        return;
    }
    socket->kind = KIND_LISTENER;
    call->address = socket->local;
    call->traffic = TRAFFIC_OWN;
    if (socket->was_bound && net->settings.has_peers) {
        peers_ask(net, call, socket, ASK_LISTEN,
                  socket->flags & IS_IPV6_ONLY ? address_seen(net, socket) : socket->local, 0);
    }
}

// The connections that one thread of a peer has made keep their order, as do all of those from
// inside.
unsigned accept_ways(Net *net, const Socket *listener, uint32_t *ways) {
    uint8_t backlog[NET_SOCKETS];
    bool has_seen[UINT8_MAX + 1] = {0};
    unsigned count = 0;
    size_t waiting = kept_copy(net, listener->queue, backlog);
    for (size_t i = 0; i < waiting; i++) {
        uint8_t caller = (uint8_t)net->state->sockets[backlog[i]].caller;
        if (i > 0 && !has_seen[caller]) {
            ways[count++] = NET_WAY(WAY_ACCEPT, i);
        }
        has_seen[caller] = true;
    }
    return count;
}

void apply_accept(Net *net, NetCall *call, Socket *listener) {
    if (listener->kind != KIND_LISTENER || listener->flags & IS_ENDED) {
        call_fails(call, EINVAL);
        return;
    }
    uint8_t backlog[NET_SOCKETS];
    size_t count = kept_copy(net, listener->queue, backlog);
    size_t place = NET_WAY_AMOUNT(call->way);
    Socket *socket = &net->state->sockets[backlog[place]];
    memmove(backlog + place, backlog + place + 1, --count - place);
    listener->queue = net->host->keep(backlog, count);
    listener->flags &= ~(uint32_t)IS_PROMISED;
    socket->flags |= IS_ACCEPTED | (call->flags & SOCK_NONBLOCK ? IS_NONBLOCKING : 0);
    socket->caller = 0;
    socket_open(net, call, socket, 0);
    call->address = socket->remote;
    call_shows(call, TRAFFIC_IN, socket, socket->peer);
}

static bool connect_inside(Net *net, NetCall *call, Socket *socket) {
    Socket *listener = address_owner(net, call->address, KIND_LISTENER);
    Socket *other =
        listener->flags & IS_ENDED ? NULL : socket_create(net, call, KIND_STREAM, listener->family);
    if (other) {
        socket_pair(net, socket, other);
        other->remote = address_in_family(net, address_seen(net, socket), other->family);
        backlog_add(net, listener, other);
        call_shows(call, TRAFFIC_OUT, other, 0);
    }
    return other != NULL;
}

void apply_connect(Net *net, NetCall *call, Socket *socket) {
    if (socket->kind == KIND_DATAGRAM) {
        socket->remote = call->address;
        socket->flags |= IS_CONNECTED;
        address_seen(net, socket);
        return;
    }
    if (socket->kind != KIND_STREAM || socket->flags & IS_CONNECTED) {
        call_fails(call, EISCONN);
        return;
    }
    if (address_of(net, call->address).any.sa_family != socket->family) {
        call_fails(call, EAFNOSUPPORT);
        return;
    }
    Route route = address_route(net, socket, call->address);
    call->traffic = TRAFFIC_OWN;
    call->fault = route == ROUTE_UNKNOWN ? NET_UNANSWERED : NET_FINE;
    bool is_made = route == ROUTE_INSIDE && connect_inside(net, call, socket);
    if (route == ROUTE_PEER && peers_ask(net, call, socket, ASK_CONNECT, call->address, 0)) {
        is_made = true;
        socket->flags |= IS_CONNECTED;
        address_seen(net, socket);
        call_shows(call, TRAFFIC_OUT, socket->queue ? socket : NULL, socket->peer);
    }
    socket->remote = is_made ? call->address : 0;
    if (socket->flags & IS_NONBLOCKING && socket_is_internet(socket)) {
        socket->error = is_made ? socket->error : ECONNREFUSED;
        call_fails(call, EINPROGRESS);
    } else if (!is_made) {
        call_fails(call, socket->family == AF_UNIX ? ENOENT : ECONNREFUSED);
    }
    watches_renew(net, socket, false);
}

void apply_shutdown(Net *net, NetCall *call, Socket *socket) {
    int how = (int)call->arguments[1];
    if (how < SHUT_RD || how > SHUT_RDWR) {
        call_fails(call, EINVAL);
        return;
    }
    // Linux wakes the readers of a socket that is not connected, and fails all the same.
    if (!(socket->flags & IS_CONNECTED) && socket->kind != KIND_LISTENER) {
        call_fails(call, ENOTCONN);
    }
    call->traffic = TRAFFIC_OWN;
    if (how != SHUT_WR && (socket->kind != KIND_STREAM || !call->error)) {
        socket_end_input(net, socket);
    }
    if (how == SHUT_RD || socket->kind != KIND_STREAM || call->error || socket->flags & IS_SHUT) {
        return;
    }
    socket->flags |= IS_SHUT;
    Socket *other = socket_other(net, socket);
    call_shows(call, TRAFFIC_OUT, other, socket->peer);
    if (other) {
        socket_end_input(net, other);
    } else if (socket->link && !(socket->flags & IS_BROKEN)) {
        peers_release(net, call, socket);
        peers_ask(net, call, socket, ASK_SHUT, 0, 0);
    }
}
