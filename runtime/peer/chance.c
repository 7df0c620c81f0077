// A peer's random numbers, which are the same each time that it is started.
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "runtime/peer/peer.h"

enum {
    DEVICE_SIZE = 1 << 16
};

// The count is that of all processes, so a forked child does not repeat its parent.
static uint64_t draw(void) {
    uint64_t mixed =
        (++peer_page()->draws[peer_number()] << 8 | (uint64_t)peer_number()) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

REPLACED ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    (void)flags;
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = draw();
        memcpy((char *)buffer + done, &bits, size - done < sizeof bits ? size - done : sizeof bits);
    }
    return (ssize_t)size;
}

REPLACED int getentropy(void *buffer, size_t size) {
    return getrandom(buffer, size, 0) < 0 ? -1 : 0;
}

REPLACED uint32_t arc4random(void);
REPLACED uint32_t arc4random_uniform(uint32_t bound);
REPLACED void arc4random_buf(void *buffer, size_t size);

uint32_t arc4random(void) {
    return (uint32_t)draw();
}

uint32_t arc4random_uniform(uint32_t bound) {
    return bound ? (uint32_t)(draw() % bound) : 0;
}

void arc4random_buf(void *buffer, size_t size) {
    getentropy(buffer, size);
}

// A seed is often the process's id, which no two starts share.
REPLACED void srand(unsigned seed) {
    (void)seed;
    NEXT(srand)((unsigned)draw());
}

REPLACED void srandom(unsigned seed) {
    srand(seed);
}

static bool is_random_device(const char *path) {
    return strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0;
}

static int open_device(void) {
    int file = memfd_create("random", 0);
    void *bytes = file >= 0 && ftruncate(file, DEVICE_SIZE) == 0
                      ? mmap(NULL, DEVICE_SIZE, PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        getentropy(bytes, DEVICE_SIZE);
        munmap(bytes, DEVICE_SIZE);
    }
    return file;
}

#define OPEN(name)                                                                     \
    REPLACED int name(const char *path, int flags, ...) {                              \
        va_list rest;                                                                  \
        va_start(rest, flags);                                                         \
        bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;            \
        mode_t mode = creates ? va_arg(rest, mode_t) : 0;                              \
        va_end(rest);                                                                  \
        return is_random_device(path) ? open_device() : NEXT(name)(path, flags, mode); \
    }
#define OPEN_STREAM(name)                                                  \
    REPLACED FILE *name(const char *path, const char *mode) {              \
        return path && is_random_device(path) ? fdopen(open_device(), "r") \
                                              : NEXT(name)(path, mode);    \
    }

OPEN(open)
OPEN(open64)
OPEN_STREAM(fopen)
OPEN_STREAM(fopen64)
