// The memory that heddle shares with the library that it preloads into peers.
#pragma once

#include <errno.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define PEER_PAGE_VARIABLE "HEDDLE_PEER_PAGE"     // Names its file.
#define PEER_NUMBER_VARIABLE "HEDDLE_PEER_NUMBER" // From 1.

enum {
    MOST_PEERS = 32,
    MOST_SLEEPERS = 256,
    MOST_BINDINGS = 64,
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_un local;
} PeerAddress;

typedef struct {
    PeerAddress address;
    int peer, type;
} PeerBinding;

typedef struct {
    // The peers' clock, in nanoseconds. heddle moves it to a sleeper's deadline, which it clears.
    _Atomic uint64_t now;
    _Atomic int clock_bell;
    _Atomic uint64_t deadlines[MOST_SLEEPERS];
    _Atomic int short_waits; // How many more very short timeouts may fire.

    // A thread that would be refused takes a ticket, and looks again when that is called.
    _Atomic int tickets, called_ticket;
    _Atomic int last_caller; // The peer that last connected, or sent a datagram,
    _Atomic int last_thread; // and which of all the threads that have.
    _Atomic int calling_threads;
    _Atomic bool has_library[MOST_PEERS + 1];
    _Atomic uint64_t draws[MOST_PEERS + 1]; // Of random numbers.
    _Atomic int binding_count;
    PeerBinding bindings[MOST_BINDINGS];
} PeerPage;

static inline unsigned peer_address_port(const PeerAddress *address) {
    return address->any.sa_family == AF_UNIX ? 0 : ntohs(address->four.sin_port);
}

// Whether it leads to this machine, as the wildcard does too.
static inline bool peer_address_is_local(const PeerAddress *address) {
    if (address->any.sa_family == AF_INET6) {
        return IN6_IS_ADDR_LOOPBACK(&address->six.sin6_addr) ||
               IN6_IS_ADDR_UNSPECIFIED(&address->six.sin6_addr);
    }
    uint32_t host = ntohl(address->four.sin_addr.s_addr);
    return address->any.sa_family != AF_INET || host == INADDR_ANY || host >> 24 == IN_LOOPBACKNET;
}

static inline PeerAddress peer_loopback(int family, unsigned port) {
    PeerAddress address = {.local = {(sa_family_t)family}};
    address.four.sin_port = htons((uint16_t)port);
    if (family == AF_INET) {
        address.four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else {
        address.six.sin6_addr = in6addr_loopback;
    }
    return address;
}

// Whether a loopback port is taken, as an attempt to bind it shows.
static inline bool peer_port_is_taken(unsigned port, int type) {
    static const int families[] = {AF_INET, AF_INET6};
    bool is_taken = false;
    for (int i = 0; i < 2 && !is_taken; i++) {
        PeerAddress address = peer_loopback(families[i], port);
        int reuses = type == SOCK_STREAM;
        int probe = socket(families[i], type | SOCK_CLOEXEC, 0);
        if (probe >= 0) {
            setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
            is_taken =
                syscall(SYS_bind, probe, &address, sizeof address.six) != 0 && errno == EADDRINUSE;
            close(probe);
        }
    }
    return is_taken;
}
