// Sockets, pipes and the calls that wait for them, as a state machine. A verifier and a replay run
// this same code, each on memory of its own. docs/networks.md gives the semantics.
//
// A call has three parts. net_prepare reads the program's memory, net_apply changes the network,
// and net_finish writes the program's memory.
//
// Invariant: the state holds no pointers, and what is not in use is zero. All else goes by the
// host.
#pragma once

#include <netdb.h>
#include <netinet/in.h>

#include "net_terms.h"

// A byte string that the host keeps. 0 is the empty one.
typedef uint32_t Kept;

enum {
    NET_SOCKETS = 250,
    NET_MOST_WAYS = 2 * NET_SPLIT_PLACES,
    NET_DESCRIPTION_SIZE = 200,
};

typedef struct {
    uint8_t kind, family, process;
    uint8_t serial; // Tells it from the others that have had its slot.
    uint8_t other;  // 1 + the slot of the other end, if that is inside.
    uint8_t peer, error;
    uint8_t was_bound; // By the program itself.
    uint32_t flags;
    Kept local, remote;
    Kept queue; // Its input; a listener's backlog; what an epoll set watches.
    Kept held; // For a peer: a datagram that the next will overtake, or the start of a short write.
    uint32_t node, link;
    uint32_t timeout; // For input, in milliseconds.
    uint32_t known;   // So many bytes of its input have been seen to be there.
    uint32_t caller;  // In a backlog: see NetArrival.
    uint64_t counter; // Of an eventfd.
} Socket;

typedef struct {
    uint32_t node;    // If peers share their state.
    uint16_t settled; // A bit for each process that is not worth waiting for.
    uint8_t serial, links;
    uint8_t splits, delays, faults; // So far.
    uint8_t socket_count;           // No slot from here on is in use.
    uint8_t descriptors[NET_PROCESSES][NET_DESCRIPTORS];
    Socket sockets[NET_SOCKETS];
} NetState;

typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_ADD, // It conflicts only with a read.
} NetTouch;

typedef struct {
    // `bytes` must not be those of a Kept, which last only until the next is made.
    Kept (*keep)(const void *bytes, size_t size);
    const void *(*bytes)(Kept kept, size_t *size);
    // The program's memory. Only the access to a payload, or to a socket's address, counts as one
    // of the program's own.
    const void *(*view)(int64_t address, size_t size, bool is_payload);
    void (*put)(int64_t address, const void *bytes, size_t size, bool is_payload);
    // The answer lasts until the next question. NULL if there is none.
    const uint8_t *(*ask)(const void *question, size_t *size);
    // Two calls commute unless they touch one key in conflicting ways. May be NULL.
    void (*touch)(uint32_t key, NetTouch touch);
} NetHost;

typedef struct {
    NetState *state;
    const NetHost *host;
    NetSettings settings;
} Net;

typedef enum {
    NET_FINE,
    NET_CLOSED,      // The descriptor has been closed.
    NET_BROKEN_PIPE, // It raises SIGPIPE.
    NET_UNMODELLED,
    NET_NO_ROOM,
    NET_UNANSWERED,
} NetFault;

// It has no padding, so it can be compared as bytes.
typedef struct {
    int64_t arguments[6];
    int64_t timeout; // In nanoseconds; negative for none.
    int64_t size, result;
    int32_t descriptor, flags;
    Kept address, data; // What it sends or awaits, and afterwards what it has got.
    uint32_t way;
    uint8_t function, operation, process;
    uint8_t error, fault, is_done;
    uint8_t has_waited; // Its timeout has passed.
    uint8_t traffic, peer;
    // The serial of the socket that receives the traffic, or a peer's answer to it.
    uint8_t channel;
    uint8_t is_truncated;
    uint8_t variant; // The function that was called, of which `function` is the plain form.
} NetCall;

typedef enum {
    NET_BLOCKED,
    NET_PATIENT, // Blocked until another process listens, or settles.
    NET_TIMED,   // It can only time out, or find that it would block.
    NET_READY,
} NetReadiness;

// net_arguments.c
NetCall net_prepare(const Net *net, NetFunction function, unsigned process,
                    const int64_t arguments[6]);
// Returns the call's result. If `error` is not 0, it is for errno.
int64_t net_finish(const Net *net, const NetCall *call);

// net_machine.c
NetReadiness net_readiness(Net *net, const NetCall *call);
int64_t net_timeout(Net *net, const NetCall *call);
// Tells the host what the call depends on, whether or not it ever goes on.
void net_touch(Net *net, const NetCall *call);
// Of a call that is not blocked. The first is WAY_USUAL.
unsigned net_ways(Net *net, const NetCall *call, uint32_t ways[NET_MOST_WAYS]);
// Unless it sets `is_done` or `fault`, the call starts again.
void net_apply(Net *net, NetCall *call, uint32_t way);
void net_end_process(Net *net, unsigned process);

static inline void net_settle(Net *net, unsigned process) {
    net->state->settled |= (uint16_t)(1U << process);
}

// net_idle.c
typedef struct {
    const NetCall *call; // NULL if it waits for a thread, a lock or the like.
    unsigned process;
    bool wants_lock;
    int holder; // Which waiter has that lock, or -1.
    bool is_main, joins;
    bool is_idle, awaits_peer;
} NetWaiter;

// When no thread can go on: marks those that only wait for new work from outside. Returns whether
// all do; the others are deadlocked.
bool net_find_idle(Net *net, NetWaiter *waiters, size_t count);

// net_words.c
// `sends "abc"`, of a call that has been applied. Empty if it is not worth telling.
void net_describe(const Net *net, const NetCall *call, char text[NET_DESCRIPTION_SIZE]);

// net_names.c
typedef struct {
    struct addrinfo info;
    struct sockaddr_in6 address;
} NetName;

// getaddrinfo for numbers and `localhost`, with one result, whose `ai_addr` is left to the caller.
// Returns EAI_SYSTEM for what would need a name service.
int net_resolve(const char *host, const char *service, const struct addrinfo *hints, NetName *name);
