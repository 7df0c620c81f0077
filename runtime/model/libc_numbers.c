// Reading numbers from text, and the compilers' builtins for bits.
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "inner.h"
#include "libc.h"

enum {
    AS_SIGNED,
    AS_UNSIGNED,
    AS_DOUBLE,
};

static Word convert(Word address, Word end_place, int base, int type) {
    size_t length = 0;
    const char *text = read_text(address, SIZE_MAX, &length);
    char *end = NULL;
    errno = 0;
    Word value = type == AS_SIGNED     ? strtoll(text, &end, base)
                 : type == AS_UNSIGNED ? (Word)strtoull(text, &end, base)
                                       : model_from_double(strtod(text, &end));
    if (errno) {
        model_set_errno(errno);
    }
    if (end_place) {
        model_store(end_place, sizeof(Word), address + (end ? end - text : 0), -library_call.site);
    }
    return value;
}

Word libc_rand_r(const Word *argument) {
    unsigned seed = (unsigned)model_load(argument[0], sizeof seed, -library_call.site);
    int value = rand_r(&seed);
    model_store(argument[0], sizeof seed, seed, -library_call.site);
    return value;
}

// The builtin would call libgcc, which tcc does not link.
static int count_ones(uint64_t bits) {
    int count = 0;
    for (; bits; bits >>= 1) {
        count += (int)(bits & 1);
    }
    return count;
}

DEFINE_LIBC(atoi, convert(argument[0], 0, 10, AS_SIGNED))
DEFINE_LIBC(atol, libc_atoi(argument))
DEFINE_LIBC(atoll, libc_atoi(argument))
DEFINE_LIBC(atof, convert(argument[0], 0, 10, AS_DOUBLE))
DEFINE_LIBC(strtol, convert(argument[0], argument[1], (int)argument[2], AS_SIGNED))
DEFINE_LIBC(strtoll, libc_strtol(argument))
DEFINE_LIBC(strtoul, convert(argument[0], argument[1], (int)argument[2], AS_UNSIGNED))
DEFINE_LIBC(strtoull, libc_strtoul(argument))
DEFINE_LIBC(strtod, convert(argument[0], argument[1], 0, AS_DOUBLE))
DEFINE_LIBC(ffs, ffs((int)argument[0]))
DEFINE_LIBC(popcount, count_ones((unsigned)argument[0]))
DEFINE_LIBC(popcountl, count_ones((uint64_t)argument[0]))
DEFINE_LIBC(popcountll, libc_popcountl(argument))
DEFINE_LIBC(clz, __builtin_clz((unsigned)argument[0] | 1))
DEFINE_LIBC(clzl, __builtin_clzll((uint64_t)argument[0] | 1))
DEFINE_LIBC(clzll, libc_clzl(argument))
DEFINE_LIBC(ctzl, argument[0] ? __builtin_ctzll((uint64_t)argument[0]) : 0)
DEFINE_LIBC(ctz, libc_ctzl(argument))
DEFINE_LIBC(ctzll, libc_ctzl(argument))
DEFINE_LIBC(bswap16, __builtin_bswap16((uint16_t)argument[0]))
DEFINE_LIBC(bswap32, __builtin_bswap32((uint32_t)argument[0]))
DEFINE_LIBC(bswap64, __builtin_bswap64((uint64_t)argument[0]))
