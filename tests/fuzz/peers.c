// Peer caches, whose answers go to the modelled network while a program makes a fixed series of
// calls on it. The answers are given in the order of the file, whatever is asked.
#include "base/map.h"
#include "runtime/net/net.h"
#include "tests/fuzz/fuzz.h"

// The host's functions take no context.
static struct {
    Arena *arena;
    Interner kept;
    FileContents file;
    size_t next;
} host;

static Kept keep(const void *bytes, size_t size) {
    return size ? intern_bytes(host.arena, &host.kept, bytes, size) + 1 : 0;
}

static const void *bytes_of(Kept kept, size_t *size) {
    *size = kept ? host.kept.strings[kept - 1].length : 0;
    return kept ? interned_text(&host.kept, kept - 1) : "";
}

static const void *view(int64_t address, size_t size, bool is_payload) {
    (void)size;
    (void)is_payload;
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

static void put(int64_t address, const void *bytes, size_t size, bool is_payload) {
    memcpy((void *)view(address, size, is_payload), bytes, size);
}

static const uint8_t *ask(const void *question, size_t *size) {
    const uint8_t *file = (const uint8_t *)host.file.data;
    const uint8_t *answer = net_cache_find(file, host.file.size, question, size);
    uint32_t sizes[2];
    if (host.next + sizeof sizes > host.file.size) {
        return answer;
    }
    memcpy(sizes, file + host.next, sizeof sizes);
    size_t start = host.next + sizeof sizes;
    host.next = start + sizes[0] + sizes[1];
    *size = sizes[0];
    return start + *size <= host.file.size
               ? net_cache_find(file, host.file.size, file + start, size)
               : NULL;
}

// Returns the result, or -1 if the call would block or has a fault.
static int64_t perform(Net *net, NetFunction function, const int64_t arguments[6]) {
    NetCall call = net_prepare(net, function, 0, arguments);
    while (!call.is_done && !call.fault) {
        if (net_readiness(net, &call) != NET_READY) {
            return -1;
        }
        uint32_t ways[NET_MOST_WAYS];
        net_apply(net, &call, ways[host.file.size % net_ways(net, &call, ways)]);
    }
    if (call.fault) {
        return -1;
    }
    char words[NET_DESCRIPTION_SIZE];
    net_describe(net, &call, words);
    return net_finish(net, &call);
}

#define CALL(function, ...) perform(net, NET_##function, (const int64_t[6]){__VA_ARGS__})

static void converse(Net *net, int64_t descriptor, const struct sockaddr_in *to) {
    char buffer[16] = "hello";
    struct sockaddr_storage from;
    for (int round = 0; round < 3; round++) {
        socklen_t size = sizeof from;
        CALL(recvfrom, descriptor, (int64_t)buffer, sizeof buffer, 0, (int64_t)&from,
             (int64_t)&size);
        CALL(sendto, descriptor, (int64_t)buffer, 5, MSG_NOSIGNAL, (int64_t)to,
             to ? sizeof *to : 0);
    }
    CALL(getpeername, descriptor, (int64_t)&from, (int64_t) & (socklen_t){sizeof from});
    CALL(shutdown, descriptor, SHUT_WR);
    CALL(close, descriptor);
}

static void play(Net *net, int type, bool serves) {
    struct sockaddr_in address = {AF_INET, htons(20000), {htonl(INADDR_LOOPBACK)}};
    int64_t descriptor = CALL(socket, AF_INET, type);
    if (serves) {
        CALL(bind, descriptor, (int64_t)&address, sizeof address);
        address.sin_port++;
    }
    if (type == SOCK_DGRAM) {
        converse(net, descriptor, &address);
    } else if (serves) {
        CALL(listen, descriptor, 2);
        converse(net, CALL(accept, descriptor), NULL);
        CALL(close, descriptor);
    } else {
        CALL(connect, descriptor, (int64_t)&address, sizeof address);
        converse(net, descriptor, NULL);
    }
}

void fuzz_peers(Arena *arena, FileContents input) {
    static const NetHost functions = {keep, bytes_of, view, put, ask};
    // Its verdict is passed over, as no change would get past the checksum.
    net_cache_flaw((const uint8_t *)input.data, input.size);
    for (unsigned role = 0; role < 8; role++) {
        host = (typeof(host)){arena, .file = input, .next = sizeof(NetCacheHeader)};
        Net net = {arena_new(arena, NetState),
                   &functions,
                   {UINT8_MAX, 2, 2, 1, true, .is_shared = role / 4}};
        play(&net, role & 1 ? SOCK_DGRAM : SOCK_STREAM, role & 2);
    }
}
