#include "base/memo.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    void *value;
    uint64_t key[];
} Entry;

// With the hash at hand, neither a miss nor growth has to follow a pointer.
typedef struct MemoPlace {
    Entry *entry; // NULL if the place is free.
    uint32_t hash, words;
} Place;

static inline uint32_t hash_words(const uint64_t *key, size_t words) {
    uint64_t hash = words;
    for (size_t i = 0; i < words; i++) {
        hash = (hash ^ key[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0xD6E8FEB86659FD93U >> 32);
}

static inline bool has_key(const Entry *entry, const uint64_t *key, size_t words) {
    for (size_t i = 0; i < words; i++) {
        if (entry->key[i] != key[i]) {
            return false;
        }
    }
    return true;
}

static inline Place *place_of(const Memo *memo, uint32_t hash, const uint64_t *key, size_t words) {
    uint32_t mask = memo->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        Place *place = &memo->places[at];
        if (!place->entry ||
            (place->hash == hash && place->words == words && has_key(place->entry, key, words))) {
            return place;
        }
    }
}

static void grow(Arena *arena, Memo *memo) {
    Memo old = *memo;
    memo->capacity = old.capacity ? old.capacity * 2 : 8;
    memo->places = arena_array(arena, Place, memo->capacity);
    uint32_t mask = memo->capacity - 1;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.places[i].entry) {
            uint32_t at = old.places[i].hash & mask;
            while (memo->places[at].entry) {
                at = (at + 1) & mask;
            }
            memo->places[at] = old.places[i];
        }
    }
}

void **memo_slot_of(Arena *arena, Memo *memo, const uint64_t *key, size_t words) {
    if (memo->count >= memo->capacity / 4 * 3) {
        grow(arena, memo);
    }
    uint32_t hash = hash_words(key, words);
    Place *place = place_of(memo, hash, key, words);
    if (!place->entry) {
        Entry *entry = arena_alloc(arena, sizeof *entry + words * sizeof *key);
        memcpy(entry->key, key, words * sizeof *key);
        *place = (Place){entry, hash, (uint32_t)words};
        memo->count++;
    }
    return &place->entry->value;
}

void *memo_find_of(const Memo *memo, const uint64_t *key, size_t words) {
    const Entry *entry =
        memo->count ? place_of(memo, hash_words(key, words), key, words)->entry : NULL;
    return entry ? entry->value : NULL;
}
