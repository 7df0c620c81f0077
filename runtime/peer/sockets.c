// A peer's sockets. heddle learns which addresses it has, and it waits for those that it wants, so
// peers may be started in any order.
#include <netinet/tcp.h>
#include <string.h>

#include "runtime/peer/peer.h"

static PeerAddress copy_of(const struct sockaddr *address, socklen_t size) {
    PeerAddress copy;
    memset(&copy, 0, sizeof copy);
    memcpy(&copy, address, size < sizeof copy ? size : sizeof copy);
    return copy;
}

static int type_of(int socket) {
    int type = 0;
    getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type;
}

// Nagle's algorithm would hold back part of an answer until after the peer has come to rest.
static void send_at_once(int socket) {
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

// A peer that is started again must get its address again.
REPLACED int bind(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    PeerPage *page = peer_page();
    PeerBinding binding = {copy_of(address.__sockaddr__, size), peer_number(), type_of(socket)};
    if (binding.type == SOCK_STREAM) {
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        send_at_once(socket);
    }
    int result = NEXT(bind)(socket, address, size);
    int place = result == 0 ? page->binding_count++ : MOST_BINDINGS;
    if (place < MOST_BINDINGS) {
        page->bindings[place] = binding;
    }
    return result;
}

static void await_turn(void) {
    PeerPage *page = peer_page();
    int ticket = ++page->tickets;
    for (int called = page->called_ticket; called < ticket; called = page->called_ticket) {
        peer_wait_while(&page->called_ticket, called);
    }
}

static void await_address(int socket, const struct sockaddr *wanted, socklen_t size) {
    static _Thread_local int thread;
    static _Thread_local int process;
    PeerPage *page = peer_page();
    PeerAddress address = copy_of(wanted, size);
    while ((address.any.sa_family == AF_INET || address.any.sa_family == AF_INET6) &&
           peer_address_is_local(&address) &&
           !peer_port_is_taken(peer_address_port(&address), type_of(socket))) {
        await_turn();
    }
    thread = process == getpid() ? thread : ++page->calling_threads;
    process = getpid();
    page->last_caller = peer_number();
    page->last_thread = thread;
}

// A Unix socket can only be tried, since its file may be a dead one.
REPLACED int connect(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    send_at_once(socket);
    for (;; await_turn()) {
        await_address(socket, address.__sockaddr__, size);
        int result = NEXT(connect)(socket, address, size);
        if (result == 0 || address.__sockaddr__->sa_family != AF_UNIX ||
            (errno != ENOENT && errno != ECONNREFUSED)) {
            return result;
        }
    }
}

REPLACED ssize_t sendto(int socket, const void *data, size_t size, int flags,
                        __CONST_SOCKADDR_ARG address, socklen_t address_size) {
    if (address.__sockaddr__ && type_of(socket) == SOCK_DGRAM) {
        await_address(socket, address.__sockaddr__, address_size);
    }
    return NEXT(sendto)(socket, data, size, flags, address, address_size);
}

// The kernel would count these timeouts by the real clock.
REPLACED int setsockopt(int socket, int level, int option, const void *value, socklen_t size) {
    bool is_timeout = level == SOL_SOCKET && (option == SO_RCVTIMEO || option == SO_SNDTIMEO);
    return is_timeout ? 0 : NEXT(setsockopt)(socket, level, option, value, size);
}
