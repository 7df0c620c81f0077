// Hash maps from integers and from strings, and interning. A zeroed map is empty.
//
// Maps can't be iterated, which keeps hash order out of heddle's output: keep the values in a Vec
// and map each key to its index.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

typedef struct {
    struct IntMapSlot *slots;
    uint32_t count, capacity;
} IntMap;

// Stores the key's value in `value`, which may be NULL, if the key is there.
bool int_map_get(const IntMap *map, uint64_t key, uint32_t *value);
void int_map_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value);
// Returns the key's value, first storing `value` if the key is new.
uint32_t int_map_get_or_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value);

static inline uint64_t pair_key(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

// Numbers distinct byte strings from 0, in order of first appearance, and keeps a copy of each.
typedef struct {
    struct InternedString {
        const char *text; // Followed by a NUL.
        size_t length;
    } * strings;
    uint32_t count, capacity;
    IntMap by_hash;
} Interner;

uint32_t intern_bytes(Arena *arena, Interner *interner, const void *data, size_t length);
uint32_t intern_string(Arena *arena, Interner *interner, const char *text);
bool interner_find(const Interner *interner, const void *data, size_t length, uint32_t *id);

static inline const char *interned_text(const Interner *interner, uint32_t id) {
    return interner->strings[id].text;
}

// A count for each distinct byte string.
typedef struct {
    Interner keys;
    IndexVec counts;
} Tally;

// The key's count, which starts at 0. The pointer is valid until the next call.
uint32_t *tally_of(Arena *arena, Tally *tally, const void *key, size_t length);
