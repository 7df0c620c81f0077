// Addresses, who has them, and where what is sent to one goes. All that is inside shares one host.
#include "net_inner.h"

Address address_of(const Net *net, Kept kept) {
    Address address;
    memset(&address, 0, sizeof address);
    kept_copy(net, kept, &address);
    return address;
}

Kept address_keep(const Net *net, const Address *address, size_t size) {
    Address clean = *address;
    if (clean.any.sa_family == AF_INET) {
        memset(clean.four.sin_zero, 0, sizeof clean.four.sin_zero);
        size = sizeof clean.four;
    } else if (clean.any.sa_family == AF_INET6) {
        clean.six.sin6_flowinfo = clean.six.sin6_scope_id = 0;
        size = sizeof clean.six;
    } else if (clean.any.sa_family == AF_UNIX && clean.local.sun_path[0]) {
        size = offsetof(struct sockaddr_un, sun_path) +
               strnlen(clean.local.sun_path, sizeof clean.local.sun_path - 1) + 1;
    }
    return net->host->keep(&clean, size);
}

Kept address_loopback(const Net *net, unsigned family, unsigned port) {
    Address address = address_of(net, 0);
    address.any.sa_family = (sa_family_t)family;
    if (family == AF_INET) {
        address.four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else if (family == AF_INET6) {
        address.six.sin6_addr.s6_addr[15] = 1;
    }
    address.four.sin_port = family == AF_UNIX ? 0 : htons((uint16_t)port);
    return address_keep(net, &address, sizeof address.any.sa_family);
}

unsigned address_port(const Address *address) {
    return address->any.sa_family == AF_UNIX ? 0 : ntohs(address->four.sin_port);
}

static bool is_wildcard(const Address *address) {
    return address->any.sa_family == AF_INET ? address->four.sin_addr.s_addr == INADDR_ANY
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->six.sin6_addr);
}

static bool is_this_host(const Address *address) {
    if (address->any.sa_family == AF_INET) {
        return is_wildcard(address) || ntohl(address->four.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    return address->any.sa_family != AF_INET6 || is_wildcard(address) ||
           IN6_IS_ADDR_LOOPBACK(&address->six.sin6_addr);
}

Kept address_seen(const Net *net, Socket *socket) {
    if (!socket->local) {
        socket->local = address_loopback(net, socket->family, FIRST_OWN_PORT + socket->serial);
    }
    Address local = address_of(net, socket->local);
    return socket_is_internet(socket) && is_wildcard(&local)
               ? address_loopback(net, socket->family, address_port(&local))
               : socket->local;
}

Kept address_in_family(const Net *net, Kept address, unsigned family) {
    Address four = address_of(net, address);
    if (family != AF_INET6 || four.any.sa_family != AF_INET) {
        return address;
    }
    Address mapped = address_of(net, 0);
    mapped.six = (struct sockaddr_in6){AF_INET6, four.four.sin_port};
    mapped.six.sin6_addr.s6_addr32[2] = htonl(UINT16_MAX);
    mapped.six.sin6_addr.s6_addr32[3] = four.four.sin_addr.s_addr;
    return address_keep(net, &mapped, 0);
}

static bool reaches(const Net *net, const Address *wanted, const Socket *socket) {
    Address local = address_of(net, socket->local);
    if (memcmp(&local.local, &wanted->local, sizeof local.local) == 0) {
        return true;
    }
    bool has_family =
        local.any.sa_family == wanted->any.sa_family ||
        (socket->family == AF_INET6 && !(socket->flags & IS_IPV6_ONLY) && is_wildcard(&local));
    return wanted->any.sa_family != AF_UNIX && has_family && is_this_host(wanted) &&
           address_port(&local) == address_port(wanted) &&
           (is_wildcard(&local) || is_wildcard(wanted));
}

Socket *address_owner(Net *net, Kept address, unsigned kind) {
    Address wanted = address_of(net, address);
    each_socket(socket, net) {
        if (socket->kind == kind && socket->local && reaches(net, &wanted, socket)) {
            return socket;
        }
    }
    return NULL;
}

Route address_route(Net *net, const Socket *from, Kept address) {
    bool is_datagram = from->kind == KIND_DATAGRAM;
    Address wanted = address_of(net, address);
    if (address_owner(net, address, is_datagram ? KIND_DATAGRAM : KIND_LISTENER)) {
        return ROUTE_INSIDE;
    }
    if (is_datagram && from->link && address_port(&wanted) >= NET_PEER_PORTS) {
        return ROUTE_PEER;
    }
    int served = net->settings.has_peers ? peers_serve(net, address, is_datagram) : 0;
    if (served || !is_this_host(&wanted)) {
        return served > 0 ? ROUTE_PEER : ROUTE_UNKNOWN;
    }
    unsigned others = ((1U << net->settings.process_count) - 1) & ~(1U << from->process);
    return others & ~(net->state->settled | net->settings.deaf) ? ROUTE_NOT_YET : ROUTE_NOWHERE;
}

void apply_bind(Net *net, NetCall *call, Socket *socket) {
    Address address = address_of(net, call->address);
    if (socket->local || address.any.sa_family != socket->family) {
        call_fails(call, socket->local ? EINVAL : EAFNOSUPPORT);
        return;
    }
    bool is_datagram = socket->kind == KIND_DATAGRAM;
    if (socket_is_internet(socket) && !address_port(&address)) {
        address.four.sin_port = htons((uint16_t)(FIRST_OWN_PORT + socket->serial));
        socket->local = address_keep(net, &address, 0);
        return;
    }
    if (address_owner(net, call->address, is_datagram ? KIND_DATAGRAM : KIND_LISTENER)) {
        call->fault = socket->flags & IS_SHARING_PORT ? NET_UNMODELLED : NET_FINE;
        call_fails(call, EADDRINUSE);
        return;
    }
    socket->local = call->address;
    socket->was_bound = true;
    call->traffic = is_datagram ? TRAFFIC_OWN : TRAFFIC_NONE;
    if (is_datagram && net->settings.has_peers && socket_is_internet(socket)) {
        peers_ask(net, call, socket, ASK_BIND, socket->local, 0);
    }
}
