#include "base/memo.h"

#include <string.h>

#include "base/hash.h"

typedef struct MemoEntry {
    void *value;
    uint32_t hash, words;
    uint64_t key[];
} MemoEntry;

static uint32_t hash_words(const uint64_t *key, size_t words) {
    uint64_t hash = words;
    for (size_t i = 0; i < words; i++) {
        hash = (hash ^ key[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return (uint32_t)hash_combine(hash, 0);
}

static MemoEntry **place_of(const Memo *memo, uint32_t hash, const uint64_t *key, size_t words) {
    uint32_t mask = memo->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        const MemoEntry *entry = memo->entries[at];
        if (!entry || (entry->hash == hash && entry->words == words &&
                       memcmp(entry->key, key, words * sizeof *key) == 0)) {
            return &memo->entries[at];
        }
    }
}

static void grow(Arena *arena, Memo *memo) {
    Memo old = *memo;
    memo->capacity = old.capacity ? old.capacity * 2 : 16;
    memo->entries = arena_array(arena, MemoEntry *, memo->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        MemoEntry *entry = old.entries[i];
        if (entry) {
            *place_of(memo, entry->hash, entry->key, entry->words) = entry;
        }
    }
}

void **memo_slot_of(Arena *arena, Memo *memo, const uint64_t *key, size_t words) {
    if (memo->count >= memo->capacity / 2) {
        grow(arena, memo);
    }
    uint32_t hash = hash_words(key, words);
    MemoEntry **place = place_of(memo, hash, key, words);
    if (!*place) {
        MemoEntry *entry = arena_alloc(arena, sizeof *entry + words * sizeof *key);
        entry->hash = hash;
        entry->words = (uint32_t)words;
        memcpy(entry->key, key, words * sizeof *key);
        *place = entry;
        memo->count++;
    }
    return &(*place)->value;
}

void *memo_find_of(const Memo *memo, const uint64_t *key, size_t words) {
    const MemoEntry *entry =
        memo->count ? *place_of(memo, hash_words(key, words), key, words) : NULL;
    return entry ? entry->value : NULL;
}
