// What the network shares with heddle: the calls that it takes over, its settings, and the records
// in which it asks the peer cache. A saved cache holds these numbers, so never renumber them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

// clang-format off
#define NET_FUNCTIONS(X) \
    X(socket) X(socketpair) X(pipe) X(pipe2) X(eventfd) X(epoll_create) X(epoll_create1) X(poll) \
    X(select) X(ppoll) X(pselect) X(pause) X(bind) X(listen) X(accept) X(accept4) X(connect) \
    X(send) X(sendto) X(sendmsg) X(write) X(writev) X(recv) X(recvfrom) X(recvmsg) X(read) \
    X(readv) X(shutdown) X(close) X(dup) X(dup2) X(fcntl) X(ioctl) X(setsockopt) X(getsockopt) \
    X(getsockname) X(getpeername) X(epoll_ctl) X(epoll_wait) X(epoll_pwait) X(eventfd_read) \
    X(eventfd_write)
// clang-format on

// From NET_bind on, the first argument is a descriptor.
#define NET_FUNCTION(name) NET_##name,
typedef enum {
    NET_FUNCTIONS(NET_FUNCTION)
} NetFunction;

enum {
    NET_PROCESSES = 16,
    NET_DESCRIPTORS = 128,      // Of each process.
    NET_LONGEST_DATA = 1 << 20, // That one call may send, or one answer hold.
    NET_LONGEST_ADDRESS = 112,
    NET_SPLIT_PLACES = 256, // A read is cut anywhere in so many first bytes, or before its last.
    NET_DELAYS = 2,         // On a path.
    NET_PEER_PORTS = 61000, // From here on, ports stand for those that peers get by chance.
};

typedef struct {
    uint8_t faults; // A bit for each NetWayKind.
    uint8_t most_faults, most_splits;
    uint8_t process_count;
    uint8_t has_peers;
    uint8_t is_shared; // A peer's answers depend on all that it has been sent.
    uint16_t deaf;     // A bit for each process that never binds or listens.
    uint8_t must_end;  // On some schedule, the first process succeeds.
} NetSettings;

// How a call goes.
typedef enum {
    WAY_USUAL,
    WAY_SHORT,  // It moves only `amount` bytes.
    WAY_ACCEPT, // It takes the connection at that place in the backlog.
    WAY_LATE,   // What is on its way to the `amount`th descriptor has not yet come.
    WAY_LOSS,
    WAY_DUP,
    WAY_REORDER, // It takes the datagram at that place, or the one that it sends is overtaken.
    WAY_RESET,
    WAY_KINDS,
} NetWayKind;

// A way as one number, as trails and plans have it.
#define NET_WAY(kind, amount) ((uint32_t)(kind) << 24 | (uint32_t)(amount))
#define NET_WAY_KIND(way) ((way) >> 24)
#define NET_WAY_AMOUNT(way) ((way)&0xFFFFFF)

// What a call did, for a picture.
typedef enum {
    TRAFFIC_NONE,
    TRAFFIC_OWN, // Others see nothing of it.
    TRAFFIC_OUT,
    TRAFFIC_IN,
} NetTraffic;

// A question is one record, and its answer any number. `node` is a place in the cache's tree, of
// which 0 is the root. `link` names a connection, or a UDP socket, that leads to a peer.
typedef enum {
    ASK_SERVED = 1,  // Whether a peer has the address. `link` is 1 for UDP.
    ASK_CONNECT = 2, // `link` counts the earlier ones on the path.
    ASK_BIND = 3,    // For UDP. The same holds if it has no port.
    ASK_LISTEN = 4,
    ASK_SEND = 5, // With an address, a datagram.
    ASK_SHUT = 6,
    ASK_CLOSE = 7,
    ASK_RESET = 8,

    TOLD_NODE = 16, // Where the question leads. A `link` is that of the socket that asked.
    TOLD_DATA = 17, // With an address, a datagram.
    TOLD_END = 18,
    TOLD_RESET = 19,
    TOLD_CONNECTION = 20, // To the address. Its data is a NetArrival.
    TOLD_REFUSED = 21,
    TOLD_UNKNOWN = 22, // The cache has no answer, and the path ends.
    TOLD_FAILURE = 23, // The whole search ends.
} NetRecordKind;

// An address and data follow it.
typedef struct {
    uint32_t kind, node, link;
    uint32_t peer; // From 1, in the order of the command line.
    uint32_t address_size, size;
} NetRecord;

typedef struct {
    uint8_t caller; // The connections of one caller keep their order.
    uint8_t is_ipv4;
} NetArrival;

typedef struct {
    NetRecord head;
    const uint8_t *address, *data;
} NetEvent;

// Takes the next record. Fails at the end, or if the record runs past it.
static inline bool net_take_event(const uint8_t **next, const uint8_t *end, NetEvent *event) {
    if ((size_t)(end - *next) < sizeof event->head) {
        return false;
    }
    memcpy(&event->head, *next, sizeof event->head);
    event->address = *next + sizeof event->head;
    if (event->head.address_size > NET_LONGEST_ADDRESS ||
        (size_t)(end - event->address) < (size_t)event->head.address_size + event->head.size) {
        return false;
    }
    event->data = event->address + event->head.address_size;
    *next = event->data + event->head.size;
    return true;
}

// On the socket of a live cache, each question and each answer follows its 32-bit size.
static inline bool net_move_all(int socket, void *bytes, size_t size, bool sends) {
    for (char *next = bytes; size;) {
        ssize_t moved =
            sends ? send(socket, next, size, MSG_NOSIGNAL) : recv(socket, next, size, 0);
        if (moved <= 0) {
            return false;
        }
        next += moved;
        size -= (size_t)moved;
    }
    return true;
}

// A saved cache is this, and then for each question two 32-bit sizes, the question and its answer.
#define NET_CACHE_MAGIC "heddle\x1aP"
#define NET_CACHE_VERSION 1
#define NET_CACHE_VARIABLE "HEDDLE_PEER_CACHE"     // Names a saved cache.
#define NET_SERVICE_VARIABLE "HEDDLE_PEER_SERVICE" // Names the abstract socket of a live one.

typedef struct {
    char magic[8];
    uint32_t version, count;
    uint64_t checksum; // net_checksum of what follows.
} NetCacheHeader;

static inline uint64_t net_checksum(const uint8_t *bytes, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    while (size--) {
        hash = (hash ^ *bytes++) * 0x100000001B3U;
    }
    return hash;
}

// Returns what is wrong with a saved cache, or NULL.
static inline const char *net_cache_flaw(const uint8_t *file, size_t size) {
    NetCacheHeader header = {0};
    memcpy(&header, file, size < sizeof header ? size : sizeof header);
    if (memcmp(header.magic, NET_CACHE_MAGIC, sizeof header.magic) != 0) {
        return "not a peer cache";
    }
    if (size >= sizeof header && header.version != NET_CACHE_VERSION) {
        return "the peer cache is of a format that this heddle does not read";
    }
    return size < sizeof header ||
                   header.checksum != net_checksum(file + sizeof header, size - sizeof header)
               ? "the peer cache is damaged"
               : NULL;
}

// The answer to a question in a saved cache, or NULL.
static inline const uint8_t *net_cache_find(const uint8_t *file, size_t file_size,
                                            const void *question, size_t *size) {
    uint32_t sizes[2];
    for (size_t at = sizeof(NetCacheHeader); at + sizeof sizes <= file_size; at += sizes[1]) {
        memcpy(sizes, file + at, sizeof sizes);
        at += sizeof sizes + sizes[0];
        if (at + sizes[1] <= file_size && sizes[0] == *size &&
            memcmp(file + at - *size, question, *size) == 0) {
            *size = sizes[1];
            return file + at;
        }
    }
    return NULL;
}
