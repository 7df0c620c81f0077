#include "mc/explore/patterns.h"

#include "base/map.h"

enum {
    WINDOW = 16 // How many of an object's last accesses are looked at.
};

typedef struct {
    const Entry *entry;
    uint32_t previous; // 1 + the index of the object's access before, or 0.
} Access;

typedef struct {
    Arena *arena;
    Vec(Access) accesses;
    IntMap newest, places;
    PatternVec found;
} Finder;

static void add_pattern(Finder *finder, Pattern pattern) {
    for (int i = 0; i < 3 && pattern.entries[i]; i++) {
        pattern.key =
            key_mix(key_mix(pattern.key, pattern.entries[i]->site), pattern.entries[i]->kind);
    }
    uint32_t place =
        int_map_get_or_put(finder->arena, &finder->places, pattern.key, finder->found.count);
    if (place == finder->found.count) {
        vec_push(finder->arena, &finder->found, pattern);
    }
    finder->found.items[place] = pattern;
}

// Whether no order of the other access, wholly before or after the two, would have the same effect.
static bool is_unserializable(const Entry *first, const Entry *other, const Entry *second) {
    return wire_writes(other->kind) ? !wire_writes(first->kind) || wire_reads(second->kind)
                                    : wire_writes(first->kind) && wire_writes(second->kind);
}

static void add_access(Finder *finder, const Entry *entry) {
    Access access = {entry};
    int_map_get(&finder->newest, entry->object, &access.previous);
    const Entry *others[WINDOW];
    unsigned count = 0;
    const Entry *own = NULL;
    for (uint32_t link = access.previous; link && !own && count < WINDOW;) {
        const Access *earlier = &finder->accesses.items[link - 1];
        if (earlier->entry->thread == entry->thread) {
            own = earlier->entry;
        } else {
            others[count++] = earlier->entry;
        }
        link = earlier->previous;
    }
    bool has_pair = false;
    for (unsigned i = 0; i < count; i++) {
        if (!has_pair && (wire_writes(others[i]->kind) || wire_writes(entry->kind))) {
            has_pair = true;
            add_pattern(finder, (Pattern){.entries = {others[i], entry}});
        }
        if (own && is_unserializable(own, others[i], entry)) {
            add_pattern(finder, (Pattern){.entries = {own, others[i], entry}});
        }
    }
    vec_push(finder->arena, &finder->accesses, access);
    int_map_put(finder->arena, &finder->newest, entry->object, finder->accesses.count);
}

PatternVec patterns_find(Arena *arena, const Journal *journal, uint32_t end) {
    Finder finder = {arena};
    vec_reserve(arena, &finder.accesses, 1);
    for (const Entry *entry = journal->entries; entry < journal->entries + end; entry++) {
        if (entry_touches_memory(entry) && entry->site) {
            add_access(&finder, entry);
        }
    }
    return finder.found;
}
