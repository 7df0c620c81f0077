// The real sockets of a session.
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>

#include "witness/peers/session.h"

enum {
    LARGEST_DATAGRAM = 65536,
    PATIENCE_SECONDS = 5, // For a peer to take a connection, or bytes.
    BUFFER_SIZE = 4 * NET_LONGEST_DATA,
};

void add_record(Text *text, NetRecord head, const void *address, const void *data) {
    text_add_bytes(text, &head, sizeof head);
    text_add_bytes(text, address ? address : "", head.address_size);
    text_add_bytes(text, data ? data : "", head.size);
}

PeerAddress event_address(const NetEvent *event) {
    PeerAddress address;
    memset(&address, 0, sizeof address);
    memcpy(&address, event->address,
           event->head.address_size < sizeof address ? event->head.address_size : sizeof address);
    return address;
}

static socklen_t address_size(const PeerAddress *address) {
    const char *path = address->local.sun_path;
    if (address->any.sa_family == AF_UNIX) {
        return offsetof(struct sockaddr_un, sun_path) + 1 +
               (socklen_t)strnlen(path + !path[0], sizeof address->local.sun_path - 1);
    }
    return address->any.sa_family == AF_INET ? sizeof address->four : sizeof address->six;
}

static void tune(int socket) {
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &(int){BUFFER_SIZE}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){PATIENCE_SECONDS},
               sizeof(struct timeval));
}

static Link *add_link(Session *session, int descriptor, PeerAddress address, unsigned peer) {
    tune(descriptor);
    vec_push(session->arena, &session->links,
             (Link){descriptor, peer, .address = address, .input.arena = session->arena});
    return &vec_last(&session->links);
}

static void close_link(Link *link, bool resets) {
    if (link->descriptor >= 0) {
        setsockopt(link->descriptor, SOL_SOCKET, SO_LINGER, &(struct linger){resets},
                   sizeof(struct linger));
        close(link->descriptor);
    }
    link->descriptor = -1;
    link->is_ended = true;
}

// Whatever the program binds, heddle binds only loopback. Returns the socket, or -1.
static int bind_loopback(const PeerAddress *wanted, int family, int type) {
    PeerAddress address =
        family == AF_UNIX ? *wanted : peer_loopback(family, peer_address_port(wanted));
    int bound = socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &(int){type == SOCK_STREAM}, sizeof(int));
    if (bound >= 0 && (bind(bound, &address.any, address_size(&address)) != 0 ||
                       (type == SOCK_STREAM && listen(bound, SOMAXCONN) != 0))) {
        int failure = errno;
        close(bound);
        errno = failure;
        return -1;
    }
    return bound;
}

static bool cannot_bind(const PeerAddress *address, Error *error) {
    if (address->any.sa_family == AF_UNIX) {
        return fail(error, "%.108s: cannot listen for the peers: %s", address->local.sun_path,
                    strerror(errno));
    }
    return fail(error,
                "cannot take loopback port %u for the program: %s; {port} stands for a free one",
                peer_address_port(address), strerror(errno));
}

// A program removes what an earlier run has left at its socket's path, but the model does not.
static void remove_dead_socket(const PeerAddress *address) {
    struct stat status;
    if (address->any.sa_family != AF_UNIX || lstat(address->local.sun_path, &status) != 0 ||
        !S_ISSOCK(status.st_mode)) {
        return;
    }
    // A datagram socket can't reach a stream socket, so this disturbs no listener.
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (connect(probe, &address->any, address_size(address)) != 0 && errno == ECONNREFUSED) {
        unlink(address->local.sun_path);
    }
    close(probe);
}

static bool open_listener(Session *session, PeerAddress address, Error *error) {
    vec_each(known, &session->listeners) {
        if (memcmp(&known->address.local, &address.local, sizeof address.local) == 0) {
            return true;
        }
    }
    remove_dead_socket(&address);
    int family = address.any.sa_family;
    bool is_dual = family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.six.sin6_addr);
    int listeners[] = {is_dual ? bind_loopback(&address, AF_INET, SOCK_STREAM) : -1,
                       bind_loopback(&address, family, SOCK_STREAM)};
    for (size_t i = 0; i < COUNT_OF(listeners); i++) {
        if (listeners[i] >= 0) {
            vec_push(session->arena, &session->listeners,
                     (Link){listeners[i], .address = address, .arrival.is_ipv4 = i == 0});
        }
    }
    return listeners[0] >= 0 || listeners[1] >= 0 || cannot_bind(&address, error);
}

static bool open_datagrams(Session *session, PeerAddress address, Error *error) {
    vec_each(known, &session->links) {
        if (known->is_datagram && peer_address_port(&address) &&
            peer_address_port(&known->address) == peer_address_port(&address)) {
            close_link(known, false);
        }
    }
    // A socket that sends first is bound by the kernel, as its route requires.
    int bound = peer_address_port(&address)
                    ? bind_loopback(&address, address.any.sa_family, SOCK_DGRAM)
                    : socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bound >= 0 && !peer_address_port(&address) && !session->world->remotes.count) {
        close(bound);
        bound = bind_loopback(&address, address.any.sa_family, SOCK_DGRAM);
    }
    if (bound < 0) {
        return cannot_bind(&address, error);
    }
    add_link(session, bound, address, 0)->is_datagram = true;
    return true;
}

static bool open_connection(Session *session, PeerAddress address) {
    unsigned peer = world_owner(session->world, &address, SOCK_STREAM);
    int connection = peer ? socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (connection < 0) {
        return false;
    }
    tune(connection);
    if (connect(connection, &address.any, address_size(&address)) != 0) {
        close(connection);
        return false;
    }
    add_link(session, connection, address, peer);
    return true;
}

static void send_datagram(Session *session, Link *link, const NetEvent *question) {
    PeerAddress to = event_address(question);
    unsigned owner = world_owner(session->world, &to, SOCK_DGRAM);
    unsigned place = peer_address_port(&to) - NET_PEER_PORTS;
    if (owner || place < link->chance.count) {
        to = owner ? to : link->chance.items[place];
        link->peer = owner ? owner : link->peer;
        sendto(link->descriptor, question->data, question->head.size, 0, &to.any,
               address_size(&to));
    }
}

static bool send_bytes(Session *session, Link *link, const NetEvent *question, Error *error) {
    for (size_t done = 0; done < question->head.size;) {
        ssize_t sent = send(link->descriptor, question->data + done, question->head.size - done,
                            MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN) {
            link->news = TOLD_RESET;
            close_link(link, true);
            break;
        }
        done += sent > 0 ? (size_t)sent : 0;
        struct pollfd room = {link->descriptor, link->is_ended ? POLLOUT : POLLOUT | POLLIN};
        if (sent < 0 && poll(&room, 1, PATIENCE_SECONDS * 1000) == 0) {
            return fail(error, "%s does not read what it is sent",
                        world_name(session->world, link->peer));
        }
        if (sent < 0) {
            uint32_t place = (uint32_t)(link - session->links.items);
            links_collect(session, link->peer);
            link = &session->links.items[place];
        }
    }
    return true;
}

bool links_act(Session *session, const NetEvent *question, Error *error) {
    NetRecordKind kind = question->head.kind;
    error->message[0] = '\0';
    if (kind == ASK_CONNECT) {
        return open_connection(session, event_address(question));
    }
    if (kind == ASK_LISTEN || kind == ASK_BIND) {
        return (kind == ASK_LISTEN ? open_listener
                                   : open_datagrams)(session, event_address(question), error);
    }
    Link *link = &session->links.items[question->head.link - 1];
    if (link->descriptor < 0) {
        return true;
    }
    if (kind == ASK_SEND && link->is_datagram) {
        send_datagram(session, link, question);
    } else if (kind == ASK_SEND) {
        return send_bytes(session, link, question, error);
    } else if (kind == ASK_SHUT) {
        shutdown(link->descriptor, SHUT_WR);
    } else {
        close_link(link, kind == ASK_RESET);
    }
    return true;
}

// A port that the kernel chose is another each time, so the program sees one that stands for it.
static PeerAddress sender_as_told(Session *session, Link *link, PeerAddress from,
                                  unsigned likely_peer) {
    unsigned owner = world_owner(session->world, &from, SOCK_DGRAM);
    link->peer = owner ? owner : likely_peer;
    uint32_t place = 0;
    while (place < link->chance.count &&
           peer_address_port(&link->chance.items[place]) != peer_address_port(&from)) {
        place++;
    }
    if (!owner && place == link->chance.count) {
        vec_push(session->arena, &link->chance, from);
    }
    return owner ? from : peer_loopback(from.any.sa_family, NET_PEER_PORTS + place);
}

static bool read_link(Session *session, Link *link, unsigned likely_peer) {
    char buffer[LARGEST_DATAGRAM];
    PeerAddress from = peer_loopback(AF_INET, 0);
    ssize_t size = recvfrom(link->descriptor, buffer, sizeof buffer, MSG_DONTWAIT, &from.any,
                            &(socklen_t){sizeof from});
    if (size < 0 && (errno == EAGAIN || link->is_datagram)) {
        return false;
    }
    session->input_size +=
        size > 0 ? (size_t)size + (link->is_datagram ? NET_LONGEST_DATA / 1000 : 0) : 0;
    if (link->is_datagram) {
        from = sender_as_told(session, link, from, likely_peer);
        add_record(&link->input,
                   (NetRecord){TOLD_DATA, .peer = link->peer, .address_size = address_size(&from),
                               .size = (uint32_t)size},
                   &from, buffer);
    } else if (size > 0) {
        text_add_bytes(&link->input, buffer, (size_t)size);
    } else {
        link->news = size == 0 ? TOLD_END : TOLD_RESET;
        link->is_ended = true;
    }
    return true;
}

// After the end of its input, only an error shows that a connection has been reset.
static bool find_reset(Link *link) {
    int failure = 0;
    getsockopt(link->descriptor, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    link->news = failure ? TOLD_RESET : link->news;
    return failure != 0;
}

bool links_collect(Session *session, unsigned likely_peer) {
    int caller = session->world->page->last_caller;
    unsigned peer =
        caller && world_can_see(session->world, likely_peer) ? (unsigned)caller : likely_peer;
    bool has_news = false;
    vec_each(listener, &session->listeners) {
        for (int connection;
             session->links.count < NET_DESCRIPTORS * NET_PROCESSES &&
             (connection = accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
            Link *link = add_link(session, connection, listener->address, peer);
            link->is_new = true;
            // Threads that heddle can see are numbered from after the peers that it can't.
            int thread =
                world_can_see(session->world, peer)
                    ? MOST_PEERS + session->world->page->last_thread % (UINT8_MAX - MOST_PEERS)
                    : (int)peer;
            link->arrival = (NetArrival){(uint8_t)thread, listener->arrival.is_ipv4};
            session->input_size += NET_LONGEST_DATA / NET_DESCRIPTORS;
            has_news = true;
        }
    }
    vec_each(link, &session->links) {
        while (!link->is_ended && session->input_size <= NET_LONGEST_DATA &&
               read_link(session, link, peer)) {
            has_news = true;
        }
        has_news |= link->is_ended && link->descriptor >= 0 && find_reset(link);
    }
    return has_news;
}

void links_tell(Session *session, Text *reactions) {
    vec_each(link, &session->links) {
        NetRecord head = {TOLD_CONNECTION,
                          0,
                          (uint32_t)(link - session->links.items) + 1,
                          link->peer,
                          address_size(&link->address),
                          sizeof link->arrival};
        if (link->is_new) {
            add_record(reactions, head, &link->address, &link->arrival);
        }
        const uint8_t *next = (const uint8_t *)text_string(&link->input);
        const uint8_t *end = next + link->input.length;
        for (NetEvent datagram; link->is_datagram && net_take_event(&next, end, &datagram);) {
            datagram.head.link = head.link;
            add_record(reactions, datagram.head, datagram.address, datagram.data);
        }
        if (!link->is_datagram && next < end) {
            add_record(reactions,
                       (NetRecord){TOLD_DATA, 0, head.link, link->peer, 0, (uint32_t)(end - next)},
                       NULL, next);
        }
        if (link->news) {
            add_record(reactions, (NetRecord){link->news, 0, head.link, link->peer}, NULL, NULL);
        }
        link->input.length = link->news = link->is_new = 0;
    }
    session->input_size = 0;
}

void links_close(Session *session) {
    vec_each(link, &session->links) {
        close_link(link, true);
    }
    vec_each(listener, &session->listeners) {
        close(listener->descriptor);
        if (listener->address.any.sa_family == AF_UNIX && listener->address.local.sun_path[0]) {
            unlink(listener->address.local.sun_path);
        }
    }
}
