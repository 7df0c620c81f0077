#include "jobs/upload/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "base/text.h"

bool is_plain_word(const char *text, const char *others) {
    for (const char *at = text; *at; at++) {
        if (!(isascii(*at) && isalnum(*at)) && !strchr(others, *at)) {
            return false;
        }
    }
    return text[0] != '\0';
}

const char *lower_case(Arena *arena, const char *text, size_t length) {
    char *copy = arena_strndup(arena, text, length);
    for (char *at = copy; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return copy;
}

static bool read_host(Arena *arena, const char *host, Url *url) {
    url->host = host;
    if (host[0] == '[' && ends_with(host, "]")) {
        struct in6_addr six = {0};
        bool is_valid =
            inet_pton(AF_INET6, arena_strndup(arena, host + 1, strlen(host) - 2), &six) == 1;
        url->is_loopback = IN6_IS_ADDR_LOOPBACK(&six);
        return is_valid;
    }
    struct in_addr four;
    url->is_loopback = inet_pton(AF_INET, host, &four) == 1
                           ? ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                           : same_string(host, "localhost");
    return is_plain_word(host, ".-_");
}

static bool read_authority(Arena *arena, const char *authority, Url *url) {
    const char *colon = ends_with(authority, "]") ? NULL : strrchr(authority, ':');
    const char *host =
        colon ? arena_strndup(arena, authority, (size_t)(colon - authority)) : authority;
    unsigned long usual = url->is_secure ? 443 : 80;
    unsigned long port = colon ? strtoul(colon + 1, NULL, 10) : usual;
    url->origin = arena_printf(arena, "%s://%s%s", url->is_secure ? "https" : "http", host,
                               port == usual ? "" : arena_printf(arena, ":%lu", port));
    return read_host(arena, host, url) && port > 0 && port <= UINT16_MAX &&
           (!colon || !colon[1 + strspn(colon + 1, "0123456789")]);
}

bool url_parse(Arena *arena, const char *text, Url *url, Error *error) {
    *url = (Url){.is_secure = strncasecmp(text, "https://", strlen("https://")) == 0};
    if (!url->is_secure && strncasecmp(text, "http://", strlen("http://")) != 0) {
        return fail(error, "the address must start with https://");
    }
    const char *authority = strchr(text, ':') + strlen("://");
    size_t length = strcspn(authority, "/");
    if (memchr(authority, '@', length)) {
        return fail(error, "the address may not hold a user name or a password");
    }
    char *path = arena_strdup(arena, authority + length);
    while (ends_with(path, "/")) {
        path[strlen(path) - 1] = '\0';
    }
    url->path = path;
    if (!read_authority(arena, lower_case(arena, authority, length), url) ||
        (path[0] && !is_plain_word(path, "/.-_~%"))) {
        return fail(error, "the address is not of the form https://HOST[:PORT][/PATH]");
    }
    return url->is_secure || url->is_loopback ||
           fail(error, "plain http would show the token to the network; use https://%s", url->host);
}

const char *url_text(Arena *arena, const Url *url) {
    return arena_printf(arena, "%s%s", url->origin, url->path);
}
