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
} Detector;

static uint32_t *clock_at(const Detector *detector, uint32_t number) {
    return &detector->clocks.items[(size_t)number * detector->width];
}

static uint32_t add_clocks(Detector *detector, uint32_t count) {
    uint32_t first = detector->clocks.count / detector->width;
    vec_reserve(detector->arena, &detector->clocks, (size_t)(first + count) * detector->width);
    detector->clocks.count += count * detector->width;
    return first;
}

static void join(const Detector *detector, uint32_t into, uint32_t from) {
    uint32_t *target = clock_at(detector, into);
    const uint32_t *source = clock_at(detector, from);
    for (uint32_t i = 0; i < detector->width; i++) {
        target[i] = source[i] > target[i] ? source[i] : target[i];
    }
}

static void acquire(const Detector *detector, uint32_t thread, uint64_t key) {
    uint32_t number = 0;
    if (int_map_get(&detector->clock_of, key, &number)) {
        join(detector, thread, number);
    }
}

static void release(Detector *detector, uint32_t thread, uint64_t key) {
    uint32_t fresh = detector->clocks.count / detector->width;
    uint32_t number = int_map_get_or_put(detector->arena, &detector->clock_of, key, fresh);
    join(detector, number == fresh ? add_clocks(detector, 1) : number, thread);
}

static void note_pair(Detector *detector, uint32_t earlier, uint32_t later) {
    const Entry *entries = detector->journal->entries;
    uint64_t key =
        wire_child_name(entries[earlier].site, 0) + wire_child_name(entries[later].site, 0);
    if (int_map_get_or_put(detector->arena, &detector->pairs, key, detector->found.count) ==
        detector->found.count) {
        vec_push(detector->arena, &detector->found, (Unordered){earlier, later});
    }
}

// An older touch is dropped once whatever would race with it would race with the new one too.
static void touch_granule(Detector *detector, uint64_t granule, Touch touch) {
    const uint32_t *known = clock_at(detector, touch.thread);
    int_map_get(&detector->newest_touch, granule, &touch.next);
    for (uint32_t *link = &touch.next; *link;) {
        Touch *old = &detector->touches.items[*link - 1];
        // A handler may run between any two accesses of its thread.
        bool is_past = old->entry < known[old->thread] &&
                       (old->thread != touch.thread || old->is_in_handler == touch.is_in_handler);
        if (!is_past && old->bytes & touch.bytes && (old->writes || touch.writes) &&
            (old->is_plain || touch.is_plain)) {
            note_pair(detector, old->entry, touch.entry);
        }
        if (is_past && !(old->bytes & ~touch.bytes) && old->writes <= touch.writes &&
            old->is_plain <= touch.is_plain) {
            *link = old->next;
        } else {
            link = &old->next;
        }
    }
    vec_push(detector->arena, &detector->touches, touch);
    int_map_put(detector->arena, &detector->newest_touch, granule, detector->touches.count);
}

static void touch_memory(Detector *detector, const Entry *entry, uint32_t index, uint64_t size) {
    uint64_t end = entry->object + (size < LONGEST_RANGE ? size : LONGEST_RANGE);
    for (uint64_t at = entry->object; at < end; at += GRANULE - at % GRANULE) {
        uint64_t length = end - at < GRANULE ? end - at : GRANULE;
        touch_granule(detector, at / GRANULE,
                      (Touch){index, 0, entry->thread,
                              (uint8_t)(((1U << length) - 1) << at % GRANULE),
                              wire_writes(entry->kind), wire_is_access(entry->kind),
                              entry->marks & MARK_IN_HANDLER});
    }
}

static void synchronise(Detector *detector, const Entry *entry, uint64_t serial) {
    uint32_t thread = entry->thread;
    if (entry->cause) {
        acquire(detector, thread, serial_key | entry->cause);
    }
    switch (entry->flags & FLAG_FAILED ? EVENT_YIELD : entry->kind) {
    case EVENT_LOCK:
        acquire(detector, thread, readers_key | entry->object);
        acquire(detector, thread, entry->object);
        break;
    case EVENT_READ_LOCK:
    case EVENT_SEMAPHORE_WAIT:
    case EVENT_ONCE:
    case EVENT_ATOMIC_LOAD:
        acquire(detector, thread, entry->object);
        break;
    case EVENT_UNLOCK:
        release(detector, thread, (entry->value ? readers_key : 0) | entry->object);
        break;
    case EVENT_SEMAPHORE_POST:
    case EVENT_ONCE_DONE:
    case EVENT_ATOMIC_STORE:
        release(detector, thread, entry->object);
        break;
    case EVENT_ATOMIC_UPDATE:
    case EVENT_BARRIER_ARRIVE:
    case EVENT_INPUT:
    case EVENT_OUTPUT: {
        uint64_t key = entry_is_descriptor(entry) ? WIRE_DESCRIPTORS : entry->object;
        acquire(detector, thread, key);
        release(detector, thread, key);
        break;
    }
    default:
        break;
    }
    if (entry->kind == EVENT_CREATE || entry->kind == EVENT_END || entry->kind == EVENT_SIGNAL ||
        entry->kind == EVENT_BROADCAST || entry->kind == EVENT_BARRIER_ARRIVE) {
        release(detector, thread, serial_key | serial);
    }
}

UnorderedVec races_find(Arena *arena, const Journal *journal) {
    Detector detector = {arena, journal, journal->thread_count};
    if (journal->thread_count < 2 || journal->thread_count > MOST_THREADS) {
        return detector.found;
    }
    add_clocks(&detector, journal->thread_count);
    uint64_t serial = 0;
    journal_each(entry, journal) {
        if (entry->type != ENTRY_OPERATION || entry->kind == EVENT_USE) {
            continue;
        }
        uint32_t index = (uint32_t)(entry - journal->entries);
        clock_at(&detector, entry->thread)[entry->thread] = index + 1;
        if (wire_touches_memory(entry->kind)) {
            touch_memory(&detector, entry, index, entry->size);
        } else if (entry_has_object(entry) && !entry_is_descriptor(entry)) {
            touch_memory(&detector, entry, index, 1);
        }
        if (wire_is_sync(entry->kind)) {
            synchronise(&detector, entry, ++serial);
        }
    }
    return detector.found;
}
