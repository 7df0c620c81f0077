// Whether a call can go on, in which ways, and what each does.
#include <sys/ioctl.h>

#include "net_inner.h"

static bool has_descriptor(const NetCall *call) {
    return call->function >= NET_bind;
}

static bool takes_input(const NetCall *call) {
    return call->operation == OPERATION_ACCEPT || call->operation == OPERATION_RECEIVE;
}

int64_t net_timeout(Net *net, const NetCall *call) {
    const Socket *socket = socket_at(net, call->process, call->descriptor);
    if (!takes_input(call) || !socket) {
        return call->timeout;
    }
    if (socket->flags & IS_NONBLOCKING ||
        (call->operation == OPERATION_RECEIVE && call->flags & MSG_DONTWAIT)) {
        return 0;
    }
    return socket->timeout ? (int64_t)socket->timeout * MILLISECONDS : -1;
}

static bool has_input(const Net *net, const NetCall *call, const Socket *socket) {
    if ((call->operation == OPERATION_ACCEPT) != (socket->kind == KIND_LISTENER)) {
        return true;
    }
    if (socket->held || socket->kind == KIND_EPOLL || socket->kind == KIND_CONSOLE) {
        return true;
    }
    return socket->kind == KIND_STREAM ? stream_can_receive(net, call, socket)
                                       : socket_events(socket) & (POLLIN | POLLERR);
}

// Where the call would send what makes a connection, or a datagram; else 0.
static Kept destination_of(const NetCall *call, const Socket *socket) {
    if (call->operation == OPERATION_CONNECT) {
        return socket->kind == KIND_STREAM && !(socket->flags & IS_CONNECTED) ? call->address : 0;
    }
    if (call->operation == OPERATION_SEND && socket->kind == KIND_DATAGRAM) {
        return call->address ? call->address : socket->remote;
    }
    return 0;
}

NetReadiness net_readiness(Net *net, const NetCall *call) {
    const Socket *socket = socket_at(net, call->process, call->descriptor);
    if (call->fault || call->error || (has_descriptor(call) && !socket) ||
        (call->function == NET_epoll_wait && socket->kind != KIND_EPOLL)) {
        return NET_READY;
    }
    if (call->operation == OPERATION_WAIT
            ? !wait_is_over(net, call)
            : socket && takes_input(call) && !has_input(net, call, socket)) {
        return net_timeout(net, call) < 0 ? NET_BLOCKED : NET_TIMED;
    }
    Kept destination = socket ? destination_of(call, socket) : 0;
    return destination && address_route(net, socket, destination) == ROUTE_NOT_YET ? NET_PATIENT
                                                                                   : NET_READY;
}

static void touch_watched(Net *net, const NetCall *call) {
    Watch watches[MOST_WATCHED];
    for (size_t i = wait_list(net, call, watches); i--;) {
        const Socket *socket = watched_socket(net, call, &watches[i]);
        if (socket) {
            net_note(net, KEY_LIFE, socket->serial, TOUCH_READ);
            net_note(net, KEY_LEVEL, socket->serial, TOUCH_READ);
            net_note(net, KEY_INPUT, socket->serial, TOUCH_WRITE);
        }
    }
}

static bool changes_socket(const NetCall *call) {
    return call->operation == OPERATION_CONTROL
               ? call->function != NET_getsockname && call->function != NET_getpeername
               : call->operation != OPERATION_SEND && !takes_input(call);
}

void net_touch(Net *net, const NetCall *call) {
    Socket *socket = has_descriptor(call) ? socket_at(net, call->process, call->descriptor) : NULL;
    if (call->operation == OPERATION_WAIT) {
        touch_watched(net, call);
    }
    if (!socket || socket->kind == KIND_CONSOLE) {
        return;
    }
    net_note(net, KEY_LIFE, socket->serial, changes_socket(call) ? TOUCH_WRITE : TOUCH_READ);
    if (takes_input(call)) {
        net_note(net, KEY_INPUT, socket->serial, TOUCH_WRITE);
        bool is_sensitive = socket->kind == KIND_STREAM ? stream_read_may_grow(net, call, socket)
                            : socket->kind == KIND_LISTENER ? net->settings.has_peers
                            : socket->kind == KIND_DATAGRAM ? net->settings.faults != 0
                                                            : true;
        if (is_sensitive || net_timeout(net, call) >= 0) {
            net_note(net, KEY_LEVEL, socket->serial, TOUCH_READ);
        }
    }
    // A send finds out whether the other end is still there.
    if (call->operation == OPERATION_SEND && socket->other) {
        net_note(net, KEY_LIFE, socket_other(net, socket)->serial, TOUCH_READ);
    } else if (call->operation == OPERATION_SEND) {
        net_note(net, KEY_ORDER, socket->serial, TOUCH_WRITE);
    }
    if (call->operation == OPERATION_BIND || call->operation == OPERATION_LISTEN) {
        net_note(net, KEY_PORTS, 0, TOUCH_WRITE);
    } else if (destination_of(call, socket)) {
        net_note(net, KEY_PORTS, 0, TOUCH_READ);
    }
}

unsigned net_ways(Net *net, const NetCall *call, uint32_t ways[NET_MOST_WAYS]) {
    const Socket *socket = socket_at(net, call->process, call->descriptor);
    unsigned count = 0;
    ways[count++] = NET_WAY(WAY_USUAL, 0);
    if (call->fault || call->error || net_readiness(net, call) != NET_READY) {
        return count;
    }
    if (call->operation == OPERATION_WAIT) {
        return count + wait_ways(net, call, ways + count);
    }
    if (socket && socket->kind == KIND_STREAM && call->function == NET_ioctl &&
        call->arguments[1] == FIONREAD) {
        return count + stream_ways(net, call, socket, ways + count);
    }
    if (!socket || (!takes_input(call) && call->operation != OPERATION_SEND)) {
        return count;
    }
    if (call->operation == OPERATION_ACCEPT) {
        count += socket->kind == KIND_LISTENER ? accept_ways(net, socket, ways + count) : 0;
    } else if (socket->kind == KIND_STREAM) {
        count += stream_ways(net, call, socket, ways + count);
    } else if (socket->kind == KIND_DATAGRAM) {
        count += datagram_ways(net, call, socket, ways + count);
    }
    if (takes_input(call) && net_timeout(net, call) >= 0 && socket_may_lag(net, socket)) {
        ways[count++] = NET_WAY(WAY_LATE, 0);
    }
    return count;
}

static void count_with(Net *net, NetCall *call, Socket *socket) {
    uint64_t number = socket->flags & IS_SEMAPHORE ? 1 : socket->counter;
    if ((size_t)call->size < sizeof number) {
        call_fails(call, EINVAL);
        return;
    }
    call->result = sizeof number;
    if (call->operation == OPERATION_SEND) {
        kept_copy(net, call->data, net_scratch);
        memcpy(&number, net_scratch, sizeof number);
        socket->counter += number;
        socket_stir(net, socket);
    } else {
        socket->counter -= number;
        call->data = net->host->keep(&number, sizeof number);
    }
}

static void transfer(Net *net, NetCall *call, Socket *socket) {
    bool sends = call->operation == OPERATION_SEND;
    NetWayKind way = NET_WAY_KIND(call->way);
    if (socket->kind == KIND_CONSOLE) {
        call->fault = sends ? NET_FINE : NET_UNMODELLED;
        call->result = call->size;
    } else if (!sends && socket->held && way == WAY_USUAL &&
               (socket->kind == KIND_STREAM ? !stream_can_receive(net, call, socket)
                                            : !socket->queue)) {
        peers_release(net, call, socket);
        call->is_done = false;
    } else if (socket->kind == KIND_COUNTER) {
        count_with(net, call, socket);
    } else if (socket->kind == KIND_STREAM) {
        if (way == WAY_RESET) {
            stream_break(net, call, socket);
        }
        (sends ? stream_send : stream_receive)(net, call, socket);
    } else if (socket->kind != KIND_DATAGRAM) {
        call_fails(call, socket->kind == KIND_LISTENER ? ENOTCONN : EINVAL);
    } else if (sends) {
        datagram_send(net, call, socket);
    } else if (way == WAY_LOSS) {
        datagram_lose(net, call, socket);
        call->is_done = false;
    } else {
        datagram_receive(net, call, socket);
    }
}

static bool needs_socket(const NetCall *call) {
    switch (call->function) {
    case NET_read:
    case NET_readv:
    case NET_write:
    case NET_writev:
    case NET_close:
    case NET_dup:
    case NET_dup2:
    case NET_fcntl:
    case NET_ioctl:
    case NET_epoll_ctl:
    case NET_epoll_wait:
        return false;
    default:
        return true;
    }
}

static void apply_to(Net *net, NetCall *call, Socket *socket) {
    if (needs_socket(call) && !socket->family) {
        call_fails(call, ENOTSOCK);
    } else if (takes_input(call) && (NET_WAY_KIND(call->way) == WAY_LATE ||
                                     !(socket->queue || has_input(net, call, socket)))) {
        call_fails(call, EAGAIN);
        call->has_waited = true;
        call->traffic = TRAFFIC_OWN;
        watches_renew(net, socket, false);
    } else if (call->operation == OPERATION_CLOSE) {
        const Socket *other = socket_other(net, socket);
        call_shows(call, other || socket->link ? TRAFFIC_OUT : TRAFFIC_OWN, other, socket->peer);
        descriptor_close(net, call, call->descriptor);
    } else if (call->operation == OPERATION_WAIT && socket->kind != KIND_EPOLL) {
        call_fails(call, EINVAL);
    } else if (call->operation == OPERATION_WAIT) {
        apply_wait(net, call);
    } else {
        static void (*const appliers[])(Net *, NetCall *, Socket *) = {
            [OPERATION_BIND] = apply_bind,         [OPERATION_LISTEN] = apply_listen,
            [OPERATION_ACCEPT] = apply_accept,     [OPERATION_CONNECT] = apply_connect,
            [OPERATION_SEND] = transfer,           [OPERATION_RECEIVE] = transfer,
            [OPERATION_SHUTDOWN] = apply_shutdown, [OPERATION_CONTROL] = apply_control,
        };
        appliers[call->operation](net, call, socket);
    }
}

void net_apply(Net *net, NetCall *call, uint32_t way) {
    NetState *state = net->state;
    NetWayKind kind = NET_WAY_KIND(way);
    Socket *socket = socket_at(net, call->process, call->descriptor);
    call->timeout = net_timeout(net, call);
    call->way = way;
    call->is_done = true;
    call->traffic = TRAFFIC_NONE;
    if (call->fault || call->error) {
        return;
    }
    net_touch(net, call);
    state->splits += kind == WAY_SHORT;
    state->delays += kind == WAY_LATE;
    state->faults += kind >= WAY_LOSS;
    if (call->operation == OPERATION_OPEN) {
        apply_open(net, call);
    } else if (!has_descriptor(call)) {
        apply_wait(net, call);
    } else if (socket) {
        apply_to(net, call, socket);
    } else {
        bool was_open = call->descriptor >= 0 && call->descriptor < NET_DESCRIPTORS &&
                        state->descriptors[call->process][call->descriptor] == WAS_CLOSED;
        call->fault = was_open ? NET_CLOSED : NET_FINE;
        call_fails(call, EBADF);
    }
    if (call->has_waited && call->timeout > 0 && net->settings.process_count > 1) {
        net_settle(net, call->process);
    }
}

void net_end_process(Net *net, unsigned process) {
    NetCall call = {.process = (uint8_t)process};
    for (int descriptor = 0; descriptor < NET_DESCRIPTORS; descriptor++) {
        if (socket_at(net, process, descriptor)) {
            descriptor_close(net, &call, descriptor);
        }
    }
    memset(net->state->descriptors[process], 0, NET_DESCRIPTORS);
    net_settle(net, process);
}
