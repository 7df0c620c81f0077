// Asking the peer cache, and taking its answers. The state holds only a place in its tree.
#include "net_inner.h"

enum {
    DISTINCT_LINKS = 63 // Later connections on a path share the answers of the last.
};

static const uint8_t *ask(const Net *net, NetRecord question, Kept address, Kept data,
                          const uint8_t **end) {
    size_t size = sizeof question;
    size += question.address_size = (uint32_t)kept_copy(net, address, net_scratch + size);
    size += question.size = (uint32_t)kept_copy(net, data, net_scratch + size);
    memcpy(net_scratch, &question, sizeof question);
    const uint8_t *answer = net->host->ask(net_scratch, &size);
    *end = answer ? answer + size : NULL;
    return answer;
}

int peers_serve(const Net *net, Kept address, bool is_datagram) {
    const uint8_t *end = NULL;
    const uint8_t *next = ask(net, (NetRecord){ASK_SERVED, .link = is_datagram}, address, 0, &end);
    NetEvent event;
    return !next || !net_take_event(&next, end, &event) || event.head.kind >= TOLD_UNKNOWN
               ? -1
               : event.head.kind != TOLD_REFUSED;
}

static Socket *socket_of_link(Net *net, Socket *asker, uint32_t link) {
    if (asker->link == link) {
        return asker;
    }
    each_socket(socket, net) {
        if (socket->link == link) {
            return socket;
        }
    }
    return NULL;
}

static void take_connection(Net *net, NetCall *call, const NetEvent *event, Kept address) {
    Socket *listener = address_owner(net, address, KIND_LISTENER);
    Socket *socket = listener ? socket_create(net, call, KIND_STREAM, listener->family) : NULL;
    if (socket) {
        socket->flags = IS_CONNECTED;
        socket->node = net->settings.is_shared ? 0 : event->head.node;
        socket->link = event->head.link;
        socket->peer = listener->peer = (uint8_t)event->head.peer;
        NetArrival arrival = {0};
        memcpy(&arrival, event->data, event->head.size == sizeof arrival ? sizeof arrival : 0);
        socket->caller = arrival.caller;
        Kept remote = address_loopback(net, arrival.is_ipv4 ? AF_INET : socket->family,
                                       NET_PEER_PORTS + socket->serial);
        socket->remote = address_in_family(net, remote, socket->family);
        backlog_add(net, listener, socket);
    }
}

static void take_event(Net *net, NetCall *call, Socket *asker, const NetEvent *event) {
    const NetRecord *head = &event->head;
    Kept address = net->host->keep(event->address, head->address_size);
    if (head->kind == TOLD_NODE) {
        *(net->settings.is_shared ? &net->state->node : &asker->node) = head->node;
        asker->link = head->link ? head->link : asker->link;
        asker->peer = head->peer ? (uint8_t)head->peer : asker->peer;
        return;
    }
    if (head->kind == TOLD_CONNECTION) {
        take_connection(net, call, event, address);
        return;
    }
    Socket *socket = head->link ? socket_of_link(net, asker, head->link) : NULL;
    if (socket && head->kind == TOLD_DATA && head->size <= NET_LONGEST_DATA) {
        socket->peer = (uint8_t)head->peer;
        socket_deliver(net, call, socket, net->host->keep(event->data, head->size), address);
    } else if (socket && head->kind == TOLD_END) {
        socket_end_input(net, socket);
    } else if (socket && head->kind == TOLD_RESET) {
        socket_reset(net, socket);
    }
}

bool peers_ask(Net *net, NetCall *call, Socket *socket, NetRecordKind kind, Kept address,
               Kept data) {
    NetState *state = net->state;
    bool is_shared = net->settings.is_shared;
    bool opens = kind == ASK_CONNECT || (kind == ASK_BIND && !socket->was_bound);
    NetRecord question = {kind, is_shared ? state->node : socket->node, socket->link};
    if (opens && !is_shared) {
        question.link = state->links;
        state->links += state->links < DISTINCT_LINKS;
    }
    if (opens || is_shared) {
        net_note(net, KEY_PEERS, 0, TOUCH_WRITE);
    }
    net_note(net, KEY_ORDER, socket->serial, TOUCH_WRITE);
    const uint8_t *end = NULL;
    const uint8_t *next = ask(net, question, address, data, &end);
    call->fault = next ? call->fault : NET_UNANSWERED;
    for (NetEvent event; !call->fault && net_take_event(&next, end, &event);) {
        if (event.head.kind == TOLD_REFUSED) {
            return false;
        }
        call->fault = event.head.kind >= TOLD_UNKNOWN ? NET_UNANSWERED : NET_FINE;
        take_event(net, call, socket, &event);
    }
    return !call->fault;
}

void peers_release(Net *net, NetCall *call, Socket *socket) {
    Part held;
    if (kept_copy(net, socket->held, &held)) {
        socket->held = 0;
        peers_ask(net, call, socket, ASK_SEND, held.from, held.bytes);
    }
}
