// The functions of libc that run in C, on the model's memory. `libc_NAME` stands for NAME.
#pragma once

#include "model.h"

// clang-format off
#define LIBC_STRINGS(X) \
    X(memcpy) X(memmove) X(mempcpy) X(memset) X(bzero) X(explicit_bzero) X(memcmp) X(memchr) \
    X(strlen) X(strnlen) X(strcpy) X(stpcpy) X(strncpy) X(strcat) X(strncat) X(strcmp) X(strncmp) \
    X(strcasecmp) X(strncasecmp) X(strchr) X(strrchr) X(strstr) X(strspn) X(strcspn) X(strpbrk) \
    X(strtok) X(strtok_r) X(strsep) X(strerror) X(strerror_r) X(__xpg_strerror_r)
#define LIBC_NUMBERS(X) \
    X(atoi) X(atol) X(atoll) X(atof) X(strtol) X(strtoll) X(strtoul) X(strtoull) X(strtod) \
    X(rand_r) X(ffs) X(popcount) X(popcountl) X(popcountll) X(clz) X(clzl) X(clzll) X(ctz) \
    X(ctzl) X(ctzll) X(bswap16) X(bswap32) X(bswap64)
#define LIBC_FORMATS(X) \
    X(printf) X(fprintf) X(sprintf) X(snprintf) X(vprintf) X(vfprintf) X(vsprintf) \
    X(vsnprintf) X(puts) X(fputs) X(perror) X(putchar) X(fputc) X(putc) X(fwrite) X(sscanf)
// These may fail under `--faults alloc`.
#define LIBC_ALLOCATIONS(X) \
    X(malloc) X(calloc) X(realloc) X(aligned_alloc) X(posix_memalign) X(strdup) X(strndup)
#define LIBC_CLOCKS(X) X(time) X(clock_gettime) X(gettimeofday) X(timespec_get)
#define LIBC_OTHERS(X) \
    X(free) X(__errno_location) X(gmtime) X(gmtime_r) X(localtime) X(localtime_r) X(strftime) \
    X(ctime) X(ctime_r) X(asctime) X(asctime_r) X(mktime) X(pthread_mutexattr_init) \
    X(pthread_mutexattr_settype) X(pthread_rwlockattr_init) X(pthread_rwlockattr_setkind_np) \
    X(pthread_attr_init) X(pthread_attr_setdetachstate)
#define LIBC_ADDRESSES(X) \
    X(inet_pton) X(inet_ntop) X(inet_addr) X(inet_aton) X(inet_ntoa) X(getaddrinfo) \
    X(freeaddrinfo) X(gai_strerror)
// clang-format on

#define DECLARE_LIBC(name) Word libc_##name(const Word *argument);
LIBC_STRINGS(DECLARE_LIBC)
LIBC_NUMBERS(DECLARE_LIBC)
LIBC_FORMATS(DECLARE_LIBC)
LIBC_ALLOCATIONS(DECLARE_LIBC)
LIBC_CLOCKS(DECLARE_LIBC)
LIBC_OTHERS(DECLARE_LIBC)
LIBC_ADDRESSES(DECLARE_LIBC)
