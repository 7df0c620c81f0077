// Functions of libc that call back into the program, or keep state for it. They are checked as if
// they were part of the program, wherever it does not define them itself.
#include <arpa/inet.h>
#include <netdb.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STAND_IN __attribute__((weak))

enum {
    MOST_KEYS = 16,
    LONGEST_PRINT = 1024,
};

// Nothing models these, so a path that comes to one is cut short, and named.
void heddle_name_service(void);
void heddle_dprintf_of_more_than_1023_bytes(void);
void heddle_more_than_16_keys(void);
void heddle_ending_thread(void);

static void swap(char *left, char *right, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
}

STAND_IN void qsort(void *base, size_t count, size_t size,
                    int (*compare)(const void *, const void *)) {
    char *items = base;
    for (size_t sorted = 1; sorted < count; sorted++) {
        for (char *item = items + sorted * size; item > items && compare(item - size, item) > 0;
             item -= size) {
            swap(item - size, item, size);
        }
    }
}

STAND_IN void *bsearch(const void *key, const void *base, size_t count, size_t size,
                       int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *item = (char *)base + middle * size;
        int order = compare(key, item);
        if (order == 0) {
            return item;
        }
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return NULL;
}

STAND_IN char *optarg;
STAND_IN int optind = 1;
STAND_IN int opterr = 1;
STAND_IN int optopt;

// Options come before the operands, as POSIX has it.
STAND_IN int getopt(int count, char *const words[], const char *letters) {
    static int position = 1;
    if (optind >= count || words[optind][0] != '-' || !words[optind][1]) {
        return -1;
    }
    char *word = words[optind];
    if (strcmp(word, "--") == 0) {
        optind++;
        return -1;
    }
    optopt = (unsigned char)word[position++];
    const char *known = optopt == ':' ? NULL : strchr(letters, optopt);
    int takes_value = known && known[1] == ':';
    optarg = takes_value && word[position] ? word + position : NULL;
    if (takes_value || !word[position]) {
        optind++;
        position = 1;
    }
    if (takes_value && !optarg && known[2] != ':') {
        if (optind >= count) {
            return letters[0] == ':' ? ':' : '?';
        }
        optarg = words[optind++];
    }
    return known ? optopt : '?';
}

STAND_IN void bcopy(const void *from, void *to, size_t size) {
    memmove(to, from, size);
}

STAND_IN int dprintf(int descriptor, const char *format, ...) {
    char text[LONGEST_PRINT];
    va_list values;
    va_start(values, format);
    int size = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (size >= LONGEST_PRINT) {
        heddle_dprintf_of_more_than_1023_bytes();
    }
    return (int)write(descriptor, text, (size_t)size);
}

STAND_IN struct hostent *gethostbyname(const char *name) {
    static _Thread_local struct in_addr address;
    static _Thread_local char *addresses[2];
    static _Thread_local struct hostent host;
    if (inet_pton(AF_INET, strcmp(name, "localhost") == 0 ? "127.0.0.1" : name, &address) != 1) {
        heddle_name_service();
    }
    addresses[0] = (char *)&address;
    host = (struct hostent){(char *)name, addresses + 1, AF_INET, sizeof address, addresses};
    return &host;
}

STAND_IN int gethostname(char *name, size_t size) {
    return snprintf(name, size, "localhost") < (int)size ? 0 : -1;
}

// It gives numbers, as glibc does for an address that has no name.
// NOLINTNEXTLINE(readability-function-size): POSIX gives it these parameters.
STAND_IN int getnameinfo(const struct sockaddr *address, socklen_t size, char *host,
                         socklen_t host_size, char *service, socklen_t service_size, int flags) {
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    if (flags & NI_NAMEREQD || size < sizeof *four) {
        heddle_name_service();
    }
    if (service) {
        snprintf(service, service_size, "%d", ntohs(four->sin_port));
    }
    const void *bytes = address->sa_family == AF_INET
                            ? (const void *)&four->sin_addr
                            : &((const struct sockaddr_in6 *)address)->sin6_addr;
    return !host || inet_ntop(address->sa_family, bytes, host, host_size) ? 0 : EAI_OVERFLOW;
}

static unsigned key_count;
static void (*destructors[MOST_KEYS])(void *);
static _Thread_local void *key_values[MOST_KEYS];

STAND_IN int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    if (key_count == MOST_KEYS) {
        heddle_more_than_16_keys();
    }
    destructors[key_count] = destructor;
    *key = key_count++;
    return 0;
}

STAND_IN int pthread_key_delete(pthread_key_t key) {
    destructors[key] = NULL;
    return 0;
}

STAND_IN void *pthread_getspecific(pthread_key_t key) {
    return key_values[key];
}

STAND_IN int pthread_setspecific(pthread_key_t key, const void *value) {
    key_values[key] = (void *)value;
    return 0;
}

// The model calls this at the end of each thread of a program that makes keys.
void heddle_ending_thread(void) {
    for (unsigned key = 0; key < MOST_KEYS; key++) {
        void *value = key_values[key];
        key_values[key] = NULL;
        if (value && destructors[key]) {
            destructors[key](value);
        }
    }
}
