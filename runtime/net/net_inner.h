// What the files of the network share.
#pragma once

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "net.h"

// What a call comes to, whichever function made it.
typedef enum {
    OPERATION_OPEN,
    OPERATION_BIND,
    OPERATION_LISTEN,
    OPERATION_ACCEPT,
    OPERATION_CONNECT,
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_SHUTDOWN,
    OPERATION_CLOSE,
    OPERATION_CONTROL,
    OPERATION_WAIT,
} NetOperation;

enum {
    KIND_FREE,
    KIND_STREAM,
    KIND_LISTENER,
    KIND_DATAGRAM,
    KIND_EPOLL,
    KIND_COUNTER,
    KIND_CONSOLE,
};

enum {
    IS_NONBLOCKING = 1 << 0,
    IS_CONNECTED = 1 << 1,
    IS_ENDED = 1 << 2,    // No more input will come.
    IS_SHUT = 1 << 3,     // For output.
    IS_DESERTED = 1 << 4, // The other end is closed.
    IS_BROKEN = 1 << 5,   // And has said so.
    IS_PROMISED = 1 << 6, // A wait has seen its input, which can no longer be late or lost.
    IS_PIPE = 1 << 7,
    IS_WRITE_END = 1 << 8,
    IS_SEMAPHORE = 1 << 9,
    IS_IPV6_ONLY = 1 << 10,
    IS_ABRUPT = 1 << 11, // Closing it resets it.
    IS_SHARING_PORT = 1 << 12,
    IS_ACCEPTED = 1 << 13,
};

// A descriptor's entry is 1 + a slot, or one of these.
enum {
    NEVER_OPEN = 0,
    WAS_CLOSED = 255,
};

// What calls touch. The first four are of one socket, and the next of one process.
typedef enum {
    KEY_LIFE,
    KEY_INPUT, // Who takes it.
    KEY_ORDER, // Who adds to it.
    KEY_LEVEL, // How much of it there is.
    KEY_DESCRIPTORS,
    KEY_PORTS,
    KEY_PEERS,
} NetKey;

enum {
    MOST_PARTS = 1024,
    MOST_WATCHED = NET_DESCRIPTORS,
    MILLISECONDS = 1000000, // In nanoseconds.
    FIRST_OWN_PORT = 40000,
};

// What one call has sent.
typedef struct {
    Kept bytes, from;
    uint32_t offset; // So much has been taken.
} Part;

// One descriptor of a wait, or of an epoll set. POLL and EPOLL bits are the same.
typedef struct {
    uint64_t data;
    int32_t descriptor;
    uint32_t events;
    uint32_t spent; // Edges that have been reported.
    uint32_t slot;  // In an epoll set.
} Watch;

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_un local;
} Address;

extern uint8_t net_scratch[sizeof(NetRecord) + NET_LONGEST_ADDRESS + NET_LONGEST_DATA];

// net_sockets.c
size_t kept_size(const Net *net, Kept kept);
// Returns the size.
size_t kept_copy(const Net *net, Kept kept, void *copy);
// NULL if it is not open.
Socket *socket_at(Net *net, unsigned process, int descriptor);
// NULL, with the call's fault set, if there is no room.
Socket *socket_create(Net *net, NetCall *call, unsigned kind, unsigned family);
Socket *socket_other(Net *net, const Socket *socket);
void socket_pair(Net *net, Socket *left, Socket *right);
// Gives it the lowest free descriptor from `least` on, which is the call's result.
void socket_open(Net *net, NetCall *call, const Socket *socket, int least);
void descriptor_close(Net *net, NetCall *call, int descriptor);
// Says that input, or its end, has come.
void socket_stir(Net *net, Socket *socket);
void socket_deliver(Net *net, NetCall *call, Socket *socket, Kept bytes, Kept from);
void socket_end_input(Net *net, Socket *socket);
void socket_reset(Net *net, Socket *socket);
size_t socket_input_size(const Net *net, const Socket *socket);
// The POLL bits that hold.
uint32_t socket_events(const Socket *socket);
void net_note(const Net *net, NetKey key, unsigned number, NetTouch touch);

// net_addresses.c
Address address_of(const Net *net, Kept kept);
// Drops what does not count, so that equal addresses have equal bytes.
Kept address_keep(const Net *net, const Address *address, size_t size);
Kept address_loopback(const Net *net, unsigned family, unsigned port);
unsigned address_port(const Address *address);
// Where others see the socket, which gets a port if it has none.
Kept address_seen(const Net *net, Socket *socket);
// As a socket of the family sees it: IPv6 sees an IPv4 address as a mapped one.
Kept address_in_family(const Net *net, Kept address, unsigned family);
// The listener, or UDP socket, that what is sent to the address reaches.
Socket *address_owner(Net *net, Kept address, unsigned kind);
typedef enum {
    ROUTE_INSIDE,
    ROUTE_PEER,
    ROUTE_NOT_YET,
    ROUTE_NOWHERE,
    ROUTE_UNKNOWN,
} Route;
Route address_route(Net *net, const Socket *from, Kept address);
void apply_bind(Net *net, NetCall *call, Socket *socket);

// net_peers.c
// 1 if a peer has the address, 0 if none has, and -1 if the cache does not say.
int peers_serve(const Net *net, Kept address, bool is_datagram);
// Takes all that the peers do in answer. Returns false if they refuse, or the call has a fault.
bool peers_ask(Net *net, NetCall *call, Socket *socket, NetRecordKind kind, Kept address,
               Kept data);
// Sends what the socket holds back.
void peers_release(Net *net, NetCall *call, Socket *socket);

// net_connections.c
void backlog_add(Net *net, Socket *listener, Socket *socket);
void apply_listen(Net *net, NetCall *call, Socket *socket);
unsigned accept_ways(Net *net, const Socket *listener, uint32_t *ways);
void apply_accept(Net *net, NetCall *call, Socket *listener);
void apply_connect(Net *net, NetCall *call, Socket *socket);
void apply_shutdown(Net *net, NetCall *call, Socket *socket);

// net_streams.c
bool stream_can_receive(const Net *net, const NetCall *call, const Socket *socket);
// Whether the read would get other bytes, were more sent first.
bool stream_read_may_grow(const Net *net, const NetCall *call, const Socket *socket);
unsigned stream_ways(const Net *net, const NetCall *call, const Socket *socket, uint32_t *ways);
void stream_send(Net *net, NetCall *call, Socket *socket);
void stream_receive(Net *net, NetCall *call, Socket *socket);
void stream_break(Net *net, NetCall *call, Socket *socket);

// net_datagrams.c
unsigned datagram_ways(Net *net, const NetCall *call, const Socket *socket, uint32_t *ways);
bool datagram_may_be_lost(const Net *net, const Socket *socket);
void datagram_send(Net *net, NetCall *call, Socket *socket);
void datagram_receive(Net *net, NetCall *call, Socket *socket);
void datagram_lose(Net *net, NetCall *call, Socket *socket);

// net_waits.c
// The descriptors that a call waits for. Returns how many.
size_t wait_list(Net *net, const NetCall *call, Watch watches[MOST_WATCHED]);
Socket *watched_socket(Net *net, const NetCall *call, const Watch *watch);
bool wait_is_over(Net *net, const NetCall *call);
unsigned wait_ways(Net *net, const NetCall *call, uint32_t *ways);
void apply_wait(Net *net, NetCall *call);
void apply_epoll_control(Net *net, NetCall *call, Socket *set);
// Lets edge-triggered watches of the socket fire again; or, if it is gone, removes them.
void watches_renew(Net *net, const Socket *socket, bool is_gone);

// net_controls.c
void apply_open(Net *net, NetCall *call);
void apply_control(Net *net, NetCall *call, Socket *socket);

static inline unsigned socket_slot(const Net *net, const Socket *socket) {
    return (unsigned)(socket - net->state->sockets);
}

static inline bool call_fails(NetCall *call, int error) {
    call->error = (uint8_t)error;
    call->result = -1;
    return false;
}

static inline void call_shows(NetCall *call, NetTraffic traffic, const Socket *receiver,
                              unsigned peer) {
    call->traffic = (uint8_t)traffic;
    call->channel = receiver ? receiver->serial : 0;
    call->peer = (uint8_t)peer;
}

static inline bool net_may_fail(const Net *net, NetWayKind kind) {
    return net->settings.faults >> kind & 1 && net->state->faults < net->settings.most_faults;
}

static inline bool socket_is_internet(const Socket *socket) {
    return socket->family == AF_INET || socket->family == AF_INET6;
}

// What a peer has sent takes time to come.
static inline bool socket_may_lag(const Net *net, const Socket *socket) {
    return (socket->link || (socket->kind == KIND_LISTENER && socket->peer)) &&
           !(socket->flags & IS_PROMISED) && socket_events(socket) & POLLIN &&
           net->state->delays < NET_DELAYS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `socket` is a name being declared.
#define each_socket(socket, net)                 \
    for (Socket *socket = (net)->state->sockets; \
         socket < (net)->state->sockets + (net)->state->socket_count; socket++)
// NOLINTEND(bugprone-macro-parentheses)
