// Network addresses as text, and getaddrinfo.
#include <arpa/inet.h>
#include <errno.h>

#include "inner.h"
#include "libc.h"
#include "net.h"

enum {
    LONGEST_NAME = 256
};

// Returns `copy`, or NULL for a null pointer.
static const char *copy_name(Word address, char copy[LONGEST_NAME]) {
    size_t length = 0;
    if (!address) {
        return NULL;
    }
    const char *text = read_text(address, LONGEST_NAME - 1, &length);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static Word quietly(Word (*function)(const Word *), const Word *argument) {
    library_call.site = -library_call.site; // The real functions are not instrumented.
    return function(argument);
}

static size_t size_of_address(Word family) {
    return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static Word parse_address(const Word *argument) {
    char text[LONGEST_NAME];
    struct in6_addr bytes;
    read_bytes(argument[1], 1);
    int result = inet_pton((int)argument[0], copy_name(argument[1], text), &bytes);
    if (result == 1) {
        write_bytes(argument[2], &bytes, size_of_address(argument[0]));
    }
    return result;
}

Word libc_inet_pton(const Word *argument) {
    return quietly(parse_address, argument);
}

static Word print_address(const Word *argument) {
    char text[INET6_ADDRSTRLEN];
    if (!inet_ntop((int)argument[0], read_bytes(argument[1], size_of_address(argument[0])), text,
                   argument[3] < INET6_ADDRSTRLEN ? (socklen_t)argument[3] : sizeof text)) {
        model_set_errno(errno);
        return 0;
    }
    write_bytes(argument[2], text, strlen(text) + 1);
    return argument[2];
}

Word libc_inet_ntop(const Word *argument) {
    return quietly(print_address, argument);
}

static Word parse_dotted(const Word *argument) {
    char text[LONGEST_NAME];
    read_bytes(argument[0], 1);
    return inet_addr(copy_name(argument[0], text));
}

Word libc_inet_addr(const Word *argument) {
    return quietly(parse_dotted, argument);
}

static Word parse_dotted_into(const Word *argument) {
    char text[LONGEST_NAME];
    struct in_addr address;
    read_bytes(argument[0], 1);
    int is_valid = inet_aton(copy_name(argument[0], text), &address);
    if (is_valid && argument[1]) {
        write_bytes(argument[1], &address, sizeof address);
    }
    return is_valid;
}

Word libc_inet_aton(const Word *argument) {
    return quietly(parse_dotted_into, argument);
}

// Each thread has its own text, as in glibc.
Word libc_inet_ntoa(const Word *argument) {
    char text[INET_ADDRSTRLEN] = {0};
    inet_ntop(AF_INET, values_of_record(argument[0]), text, sizeof text);
    Word address = object_of_library(LIBRARY_ADDRESS_TEXTS +
                                         (size_t)model_actor.thread * (OBJECT_HEADER + sizeof text),
                                     sizeof text);
    model_fill(address, text, sizeof text);
    return address;
}

static Word resolve(const Word *argument) {
    char host[LONGEST_NAME];
    char service[LONGEST_NAME];
    struct addrinfo hints = {0};
    if (argument[2]) {
        memcpy(&hints, read_bytes(argument[2], sizeof hints), sizeof hints);
    }
    NetName name;
    int failure =
        net_resolve(copy_name(argument[0], host), copy_name(argument[1], service), &hints, &name);
    if (failure == EAI_SYSTEM) {
        model_fail(LIMIT_NAME, library_call.site);
    }
    if (!failure) {
        Word result = object_allocate(sizeof name, library_call.site);
        model_fill(result, (const char *)&name, sizeof name);
        model_put(result + (Word)offsetof(struct addrinfo, ai_addr), sizeof result,
                  result + (Word)offsetof(NetName, address), library_call.site);
        write_bytes(argument[3], &result, sizeof result);
    }
    return failure;
}

Word libc_getaddrinfo(const Word *argument) {
    return quietly(resolve, argument);
}

Word libc_freeaddrinfo(const Word *argument) {
    return quietly(libc_free, argument);
}

Word libc_gai_strerror(const Word *argument) {
    (void)argument;
    return libc_strerror(&(Word){ENXIO});
}
