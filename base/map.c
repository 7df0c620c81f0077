#include "base/map.h"

#include <string.h>

#include "base/hash.h"

typedef struct IntMapSlot {
    uint64_t key;
    uint32_t value;
    bool used;
} Slot;

static Slot *find_slot(const IntMap *map, uint64_t key) {
    uint32_t mask = map->capacity - 1;
    uint32_t index = (uint32_t)hash_combine(0, key) & mask;
    while (map->slots[index].used && map->slots[index].key != key) {
        index = (index + 1) & mask;
    }
    return &map->slots[index];
}

static void enlarge(Arena *arena, IntMap *map) {
    IntMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->slots = arena_array(arena, Slot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].used) {
            *find_slot(map, old.slots[i].key) = old.slots[i];
        }
    }
}

static Slot *claim_slot(Arena *arena, IntMap *map, uint64_t key, uint32_t value) {
    if (map->count >= map->capacity / 4 * 3) {
        enlarge(arena, map);
    }
    Slot *slot = find_slot(map, key);
    if (!slot->used) {
        *slot = (Slot){.key = key, .value = value, .used = true};
        map->count++;
    }
    return slot;
}

bool int_map_get(const IntMap *map, uint64_t key, uint32_t *value) {
    if (map->count == 0) {
        return false;
    }
    const Slot *slot = find_slot(map, key);
    if (slot->used && value) {
        *value = slot->value;
    }
    return slot->used;
}

void int_map_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value) {
    claim_slot(arena, map, key, value)->value = value;
}

uint32_t int_map_get_or_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value) {
    return claim_slot(arena, map, key, value)->value;
}

// Strings whose hashes collide take successive keys. Leaves `key` at the match, or at a free one.
static bool probe(const Interner *interner, const void *data, size_t length, uint64_t *key,
                  uint32_t *id) {
    for (*key = hash_bytes(data, length, 0); int_map_get(&interner->by_hash, *key, id); ++*key) {
        const struct InternedString *known = &interner->strings[*id];
        if (known->length == length && (length == 0 || memcmp(known->text, data, length) == 0)) {
            return true;
        }
    }
    return false;
}

uint32_t intern_bytes(Arena *arena, Interner *interner, const void *data, size_t length) {
    uint64_t key = 0;
    uint32_t id = 0;
    if (probe(interner, data, length, &key, &id)) {
        return id;
    }
    if (interner->count == interner->capacity) {
        interner->strings = vec_grow(arena, interner->strings, &interner->capacity,
                                     (size_t)interner->count + 1, sizeof *interner->strings);
    }
    id = interner->count++;
    interner->strings[id] = (struct InternedString){arena_strndup(arena, data, length), length};
    int_map_put(arena, &interner->by_hash, key, id);
    return id;
}

uint32_t intern_string(Arena *arena, Interner *interner, const char *text) {
    return intern_bytes(arena, interner, text, strlen(text));
}

bool interner_find(const Interner *interner, const void *data, size_t length, uint32_t *id) {
    uint64_t key = 0;
    return probe(interner, data, length, &key, id);
}

uint32_t *tally_of(Arena *arena, Tally *tally, const void *key, size_t length) {
    uint32_t id = intern_bytes(arena, &tally->keys, key, length);
    vec_reserve(arena, &tally->counts, (size_t)id + 1);
    tally->counts.count = tally->keys.count;
    return &tally->counts.items[id];
}
