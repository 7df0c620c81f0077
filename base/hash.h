// Non-cryptographic hashes. Those of bytes and strings are stable, so they may be stored.
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t hash_string(const char *text, uint64_t seed);

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ (hash >> 29) ^ value) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93U;
    return hash ^ (hash >> 32);
}
