// A table from a tuple of words to a pointer, for caches and for making equal values identical.
// A zeroed Memo is empty.
//
// Invariant: a Memo can't be iterated, so keys may hold addresses without affecting any output.
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    struct MemoPlace *places;
    uint32_t count, capacity;
} Memo;

// Where the key's value is kept: NULL at first. The place never moves.
void **memo_slot_of(Arena *arena, Memo *memo, const uint64_t *key, size_t words);
// The key's value, or NULL.
void *memo_find_of(const Memo *memo, const uint64_t *key, size_t words);

#define KEY(pointer) ((uint64_t)(uintptr_t)(pointer))
#define MEMO_WORDS(...) \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)
#define memo_slot(arena, memo, ...) memo_slot_of((arena), (memo), MEMO_WORDS(__VA_ARGS__))
#define memo_find(memo, ...) memo_find_of((memo), MEMO_WORDS(__VA_ARGS__))
// Uses the Memo as a set: adds the key, and tells whether it was new.
#define memo_add(arena, memo, ...) memo_mark(memo_slot((arena), (memo), __VA_ARGS__))

static inline _Bool memo_mark(void **slot) {
    _Bool is_new = !*slot;
    *slot = slot;
    return is_new;
}
