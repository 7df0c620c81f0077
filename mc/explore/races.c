#include "mc/explore/races.h"

#include "base/map.h"

enum {
    GRANULE = 8,
    LONGEST_RANGE = 1024, // Of a longer access, only so many bytes are compared.
    MOST_THREADS = 1024,
};

// Keys of clocks that can't be addresses.
static const uint64_t serial_key = (uint64_t)1 << 63;
static const uint64_t readers_key = (uint64_t)1 << 62;

typedef struct {
    uint32_t entry, next; // `next` is 1 + the index of an older touch of the granule, or 0.
    uint32_t thread;
    uint8_t bytes;
    bool writes, is_plain, is_in_handler;
} Touch;

// A clock holds, for each thread, 1 + the index of its last entry that is known to be past.
typedef struct {
    Arena *arena;
    const Journal *journal;
    uint32_t width;
    IndexVec clocks; // Those of the threads come first.
    IntMap clock_of, newest_touch, pairs;
    Vec(Touch) touches;
    UnorderedVec found;
} RaceFinder;

static uint32_t *clock_at(const RaceFinder *finder, uint32_t number) {
    return &finder->clocks.items[(size_t)number * finder->width];
}

static uint32_t add_clocks(RaceFinder *finder, uint32_t count) {
    uint32_t first = finder->clocks.count / finder->width;
    vec_reserve(finder->arena, &finder->clocks, (size_t)(first + count) * finder->width);
    finder->clocks.count += count * finder->width;
    return first;
}

static void join(const RaceFinder *finder, uint32_t into, uint32_t from) {
    uint32_t *target = clock_at(finder, into);
    const uint32_t *source = clock_at(finder, from);
    for (uint32_t i = 0; i < finder->width; i++) {
        target[i] = source[i] > target[i] ? source[i] : target[i];
    }
}

static void acquire(const RaceFinder *finder, uint32_t thread, uint64_t key) {
    uint32_t number = 0;
    if (int_map_get(&finder->clock_of, key, &number)) {
        join(finder, thread, number);
    }
}

static void release(RaceFinder *finder, uint32_t thread, uint64_t key) {
    uint32_t fresh = finder->clocks.count / finder->width;
    uint32_t number = int_map_get_or_put(finder->arena, &finder->clock_of, key, fresh);
    join(finder, number == fresh ? add_clocks(finder, 1) : number, thread);
}

static void note_pair(RaceFinder *finder, uint32_t earlier, uint32_t later) {
    const Entry *entries = finder->journal->entries;
    uint64_t key = key_of_sites(entries[earlier].site, entries[later].site);
    if (int_map_get_or_put(finder->arena, &finder->pairs, key, finder->found.count) ==
        finder->found.count) {
        vec_push(finder->arena, &finder->found, (Unordered){earlier, later});
    }
}

// An older touch is dropped once whatever would race with it would race with the new one too.
static void touch_granule(RaceFinder *finder, uint64_t granule, Touch touch) {
    const uint32_t *known = clock_at(finder, touch.thread);
    int_map_get(&finder->newest_touch, granule, &touch.next);
    for (uint32_t *link = &touch.next; *link;) {
        Touch *old = &finder->touches.items[*link - 1];
        // A handler may run between any two accesses of its thread.
        bool is_past = old->entry < known[old->thread] &&
                       (old->thread != touch.thread || old->is_in_handler == touch.is_in_handler);
        if (!is_past && old->bytes & touch.bytes && (old->writes || touch.writes) &&
            (old->is_plain || touch.is_plain)) {
            note_pair(finder, old->entry, touch.entry);
        }
        if (is_past && !(old->bytes & ~touch.bytes) && old->writes <= touch.writes &&
            old->is_plain <= touch.is_plain) {
            *link = old->next;
        } else {
            link = &old->next;
        }
    }
    vec_push(finder->arena, &finder->touches, touch);
    int_map_put(finder->arena, &finder->newest_touch, granule, finder->touches.count);
}

static void touch_memory(RaceFinder *finder, const Entry *entry, uint32_t index, uint64_t size) {
    uint64_t end = entry->object + (size < LONGEST_RANGE ? size : LONGEST_RANGE);
    for (uint64_t at = entry->object; at < end; at += GRANULE - at % GRANULE) {
        uint64_t length = end - at < GRANULE ? end - at : GRANULE;
        touch_granule(finder, at / GRANULE,
                      (Touch){index, 0, entry->thread,
                              (uint8_t)(((1U << length) - 1) << at % GRANULE),
                              wire_writes(entry->kind), wire_is_access(entry->kind),
                              entry->marks & MARK_IN_HANDLER});
    }
}

static void synchronise(RaceFinder *finder, const Entry *entry, uint64_t serial) {
    uint32_t thread = entry->thread;
    if (entry->cause) {
        acquire(finder, thread, serial_key | entry->cause);
    }
    switch (entry->flags & FLAG_FAILED ? EVENT_YIELD : entry->kind) {
    case EVENT_LOCK:
        acquire(finder, thread, readers_key | entry->object);
        acquire(finder, thread, entry->object);
        break;
    case EVENT_READ_LOCK:
    case EVENT_SEMAPHORE_WAIT:
    case EVENT_ONCE:
    case EVENT_ATOMIC_LOAD:
        acquire(finder, thread, entry->object);
        break;
    case EVENT_UNLOCK:
        release(finder, thread, (entry->value ? readers_key : 0) | entry->object);
        break;
    case EVENT_SEMAPHORE_POST:
    case EVENT_ONCE_DONE:
    case EVENT_ATOMIC_STORE:
        release(finder, thread, entry->object);
        break;
    case EVENT_ATOMIC_UPDATE:
    case EVENT_BARRIER_ARRIVE:
    case EVENT_INPUT:
    case EVENT_OUTPUT: {
        uint64_t key = entry_is_descriptor(entry) ? WIRE_DESCRIPTORS : entry->object;
        acquire(finder, thread, key);
        release(finder, thread, key);
        break;
    }
    default:
        break;
    }
    if (entry->kind == EVENT_CREATE || entry->kind == EVENT_END || entry->kind == EVENT_SIGNAL ||
        entry->kind == EVENT_BROADCAST || entry->kind == EVENT_BARRIER_ARRIVE) {
        release(finder, thread, serial_key | serial);
    }
}

UnorderedVec races_find(Arena *arena, const Journal *journal) {
    RaceFinder finder = {arena, journal, journal->thread_count};
    if (journal->thread_count < 2 || journal->thread_count > MOST_THREADS) {
        return finder.found;
    }
    add_clocks(&finder, journal->thread_count);
    uint64_t serial = 0;
    journal_each(entry, journal) {
        if (entry->type != ENTRY_OPERATION || entry->kind == EVENT_USE) {
            continue;
        }
        uint32_t index = (uint32_t)(entry - journal->entries);
        clock_at(&finder, entry->thread)[entry->thread] = index + 1;
        if (wire_touches_memory(entry->kind)) {
            touch_memory(&finder, entry, index, entry->size);
        } else if (entry_has_object(entry) && !entry_is_descriptor(entry)) {
            touch_memory(&finder, entry, index, 1);
        }
        if (wire_is_sync(entry->kind)) {
            synchronise(&finder, entry, ++serial);
        }
    }
    return finder.found;
}
