// Sets of small numbers, as arrays of bits whose length the caller knows.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

static inline size_t bits_words(size_t count) {
    return (count + 63) / 64;
}

static inline uint64_t *bits_create(Arena *arena, size_t count) {
    return arena_array(arena, uint64_t, bits_words(count));
}

static inline bool bits_has(const uint64_t *bits, size_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void bits_add(uint64_t *bits, size_t index) {
    bits[index / 64] |= (uint64_t)1 << (index % 64);
}

static inline void bits_remove(uint64_t *bits, size_t index) {
    bits[index / 64] &= ~((uint64_t)1 << (index % 64));
}

// Tells whether anything was added.
static inline bool bits_add_all(uint64_t *bits, const uint64_t *others, size_t count) {
    uint64_t added = 0;
    for (size_t i = 0; i < bits_words(count); i++) {
        added |= others[i] & ~bits[i];
        bits[i] |= others[i];
    }
    return added != 0;
}
