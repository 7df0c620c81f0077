// getaddrinfo without a name service.
#include <arpa/inet.h>
#include <stdlib.h>

#include "net.h"

static bool resolve_host(const char *host, const struct addrinfo *hints, NetName *name) {
    struct sockaddr_in four = {AF_INET};
    bool is_any = !host && hints->ai_flags & AI_PASSIVE;
    if (!host || strcmp(host, "localhost") == 0) {
        host = hints->ai_family == AF_INET6 ? is_any ? "::" : "::1"
               : is_any                     ? "0.0.0.0"
                                            : "127.0.0.1";
    }
    if (inet_pton(AF_INET, host, &four.sin_addr) == 1) {
        memcpy(&name->address, &four, sizeof four);
        name->info.ai_family = AF_INET;
        name->info.ai_addrlen = sizeof four;
        return true;
    }
    name->address.sin6_family = name->info.ai_family = AF_INET6;
    name->info.ai_addrlen = sizeof name->address;
    return inet_pton(AF_INET6, host, &name->address.sin6_addr) == 1;
}

int net_resolve(const char *host, const char *service, const struct addrinfo *hints,
                NetName *name) {
    static const struct addrinfo no_hints;
    hints = hints ? hints : &no_hints;
    memset(name, 0, sizeof *name);
    char *end = NULL;
    unsigned long port = strtoul(service ? service : "0", &end, 10);
    if (!host && !service) {
        return EAI_NONAME;
    }
    if (*end || port > UINT16_MAX) {
        return hints->ai_flags & AI_NUMERICSERV ? EAI_NONAME : EAI_SYSTEM;
    }
    if (!resolve_host(host, hints, name)) {
        return hints->ai_flags & AI_NUMERICHOST ? EAI_NONAME : EAI_SYSTEM;
    }
    name->address.sin6_port = htons((uint16_t)port);
    name->info.ai_socktype = hints->ai_socktype ? hints->ai_socktype : SOCK_STREAM;
    name->info.ai_protocol = name->info.ai_socktype == SOCK_DGRAM ? IPPROTO_UDP : IPPROTO_TCP;
    return hints->ai_family && hints->ai_family != name->info.ai_family ? EAI_ADDRFAMILY : 0;
}
