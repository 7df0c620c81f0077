#include "witness/detect/timeline.h"

#include <string.h>

#include "base/hash.h"

enum {
    KEPT_MOMENTS = 256,
    KEPT_SIGNALS = 1024,
    MOST_OBJECTS = 1 << 20, // Past these, an object shares the clock of another.
    MOST_LOCKS = 16,        // Of those that a thread holds, the first so many count.
};

typedef IndexVec Clock;

typedef struct {
    Clock clock;
    Clock fenced, unacquired; // What a relaxed store releases, and what a fence will acquire.
    Vec(uint64_t) held;       // Each an address times 2, plus 1 for reading.
    uint32_t lockset, lockset_before; // The second is as of its last operation.
    uint32_t sync_count;
    WireOrder order;
    Vec(Moment) moments; // By its count of operations, in a ring.
} ThreadLine;

// One object may be several things at once.
typedef enum {
    AS_ITSELF,
    AS_READ_LOCK,
    AS_ANNOTATED,
    AS_CHANNEL,
} Aspect;

struct Timeline {
    Arena *arena;
    DetectorKind kind;
    Vec(ThreadLine *) threads;
    IntMap clock_of;
    Vec(Clock) clocks;
    Clock none;
    Clock signals[KEPT_SIGNALS]; // By serial number.
    uint64_t serial;
    Interner locksets;
    IntMap refinements;
};

Timeline *timeline_create(Arena *arena, DetectorKind kind) {
    Timeline *timeline = arena_new(arena, Timeline);
    timeline->arena = arena;
    timeline->kind = kind;
    intern_bytes(arena, &timeline->locksets, "", 0);
    return timeline;
}

static void lengthen(Arena *arena, Clock *clock, uint32_t length) {
    vec_reserve(arena, clock, length);
    for (; clock->count < length; clock->count++) {
        clock->items[clock->count] = 0;
    }
}

static void join(Arena *arena, Clock *into, const Clock *from) {
    lengthen(arena, into, from->count);
    for (uint32_t i = 0; i < from->count; i++) {
        into->items[i] = into->items[i] > from->items[i] ? into->items[i] : from->items[i];
    }
}

static ThreadLine *line_of(Timeline *timeline, uint64_t thread) {
    while (timeline->threads.count <= thread) {
        vec_push(timeline->arena, &timeline->threads, arena_new(timeline->arena, ThreadLine));
    }
    ThreadLine *line = timeline->threads.items[thread];
    if (line->clock.count <= thread || !line->clock.items[thread]) {
        lengthen(timeline->arena, &line->clock, (uint32_t)thread + 1);
        line->clock.items[thread] = 1;
    }
    return line;
}

static Clock *clock_of(Timeline *timeline, uint64_t object, Aspect aspect, bool creates) {
    uint64_t key = object * 4 + aspect;
    uint32_t index = 0;
    if (int_map_get(&timeline->clock_of, key, &index)) {
        return &timeline->clocks.items[index];
    }
    if (timeline->clocks.count == MOST_OBJECTS) {
        return &timeline->clocks.items[hash_combine(1, key) % MOST_OBJECTS];
    }
    if (!creates) {
        return &timeline->none;
    }
    int_map_put(timeline->arena, &timeline->clock_of, key, timeline->clocks.count);
    vec_push(timeline->arena, &timeline->clocks, (Clock){0});
    return &vec_last(&timeline->clocks);
}

static void take_from(Timeline *timeline, ThreadLine *line, uint64_t object, Aspect aspect) {
    join(timeline->arena, &line->clock, clock_of(timeline, object, aspect, false));
}

static void change_locks(Timeline *timeline, ThreadLine *line, const Event *event) {
    uint32_t place = line->held.count;
    if (event->kind != EVENT_UNLOCK) {
        vec_push(timeline->arena, &line->held,
                 event->object * 2 + (event->kind == EVENT_READ_LOCK));
    } else {
        while (place && line->held.items[place - 1] / 2 != event->object) {
            place--;
        }
        if (place) {
            memmove(line->held.items + place - 1, line->held.items + place,
                    (line->held.count-- - place) * sizeof(uint64_t));
        }
    }
    size_t count = line->held.count < MOST_LOCKS ? line->held.count : MOST_LOCKS;
    line->lockset = count ? intern_bytes(timeline->arena, &timeline->locksets, line->held.items,
                                         count * sizeof(uint64_t))
                          : 0;
}

static void acquire_atomically(Timeline *timeline, ThreadLine *line, const Event *event) {
    bool is_relaxed = timeline->kind == DETECTOR_HB && line->order & ORDER_NO_ACQUIRE;
    join(timeline->arena, is_relaxed ? &line->unacquired : &line->clock,
         clock_of(timeline, event->object, AS_ITSELF, false));
    take_from(timeline, line, event->object, AS_ANNOTATED);
}

// Which socket feeds which is not known. Happens-before takes them all for one, as ThreadSanitizer
// does, and the hybrid heeds none.
static bool is_ordering_channel(const Timeline *timeline, const Event *event) {
    return event->object || timeline->kind == DETECTOR_HB;
}

static void acquire_object(Timeline *timeline, ThreadLine *line, const Event *event) {
    switch (event->kind) {
    case EVENT_LOCK:
    case EVENT_READ_LOCK:
        change_locks(timeline, line, event);
        if (timeline->kind == DETECTOR_HB) {
            take_from(timeline, line, event->object, AS_ITSELF);
        }
        if (timeline->kind == DETECTOR_HB && event->kind == EVENT_LOCK) {
            take_from(timeline, line, event->object, AS_READ_LOCK);
        }
        break;
    case EVENT_SEMAPHORE_WAIT:
    case EVENT_BARRIER_LEAVE:
    case EVENT_ONCE:
        take_from(timeline, line, event->object, AS_ITSELF);
        break;
    case EVENT_ATOMIC_LOAD:
    case EVENT_ATOMIC_UPDATE:
        acquire_atomically(timeline, line, event);
        break;
    case EVENT_INPUT:
        if (is_ordering_channel(timeline, event)) {
            take_from(timeline, line, event->object, AS_CHANNEL);
        }
        break;
    case NOTE_ACQUIRE:
        take_from(timeline, line, event->object, AS_ANNOTATED);
        break;
    default:
        break;
    }
}

void timeline_acquire(Timeline *timeline, const Event *event) {
    ThreadLine *line = line_of(timeline, event->thread);
    if (event->flags & FLAG_FAILED) {
        return;
    }
    if (event->kind == EVENT_JOIN) {
        join(timeline->arena, &line->clock, &line_of(timeline, event->object)->clock);
    } else if (event->kind == EVENT_WAKE || event->kind == NOTE_HANDLER) {
        if (event->value) {
            join(timeline->arena, &line->clock, &timeline->signals[event->value % KEPT_SIGNALS]);
        }
    } else if (event->kind == NOTE_ORDER) {
        line->order = (WireOrder)event->object;
    } else if (event->kind == NOTE_FENCE && !(event->object & ORDER_NO_ACQUIRE)) {
        join(timeline->arena, &line->clock, &line->unacquired);
    } else {
        acquire_object(timeline, line, event);
    }
}

// NULL if the event releases nothing.
static Clock *released_into(Timeline *timeline, ThreadLine *line, const Event *event) {
    switch (event->kind) {
    case EVENT_CREATE:
    case EVENT_CANCEL:
        return &line_of(timeline, event->object)->clock;
    case EVENT_UNLOCK:
        change_locks(timeline, line, event);
        return timeline->kind == DETECTOR_HB
                   ? clock_of(timeline, event->object, event->value ? AS_READ_LOCK : AS_ITSELF,
                              true)
                   : NULL;
    case EVENT_SIGNAL:
    case EVENT_BROADCAST:
    case EVENT_KILL:
        timeline->signals[timeline->serial % KEPT_SIGNALS].count = 0;
        return &timeline->signals[timeline->serial % KEPT_SIGNALS];
    case EVENT_SEMAPHORE_POST:
    case EVENT_BARRIER_ARRIVE:
    case EVENT_ONCE_DONE:
    case EVENT_ATOMIC_STORE:
    case EVENT_ATOMIC_UPDATE:
        return clock_of(timeline, event->object, AS_ITSELF, true);
    case EVENT_OUTPUT:
        return is_ordering_channel(timeline, event)
                   ? clock_of(timeline, event->object, AS_CHANNEL, true)
                   : NULL;
    case NOTE_RELEASE:
        return clock_of(timeline, event->object, AS_ANNOTATED, true);
    case NOTE_FENCE:
        return event->object & ORDER_NO_RELEASE ? NULL : &line->fenced;
    default:
        return NULL;
    }
}

void timeline_release(Timeline *timeline, const Event *event) {
    ThreadLine *line = line_of(timeline, event->thread);
    if (wire_is_sync(event->kind)) {
        timeline->serial++;
        Moment ended = {line->clock.items[event->thread], line->lockset};
        ended.lockset = wire_is_acquire(event->kind) ? line->lockset_before : ended.lockset;
        if (line->moments.count < KEPT_MOMENTS) {
            vec_push(timeline->arena, &line->moments, ended);
        }
        line->moments.items[line->sync_count++ % KEPT_MOMENTS] = ended;
    }
    Clock *into = event->flags & FLAG_FAILED ? NULL : released_into(timeline, line, event);
    line->lockset_before = line->lockset;
    if (into) {
        bool is_relaxed = timeline->kind == DETECTOR_HB && wire_is_atomic(event->kind) &&
                          line->order & ORDER_NO_RELEASE;
        join(timeline->arena, into, is_relaxed ? &line->fenced : &line->clock);
        line->clock.items[event->thread]++;
    }
}

bool timeline_moment(Timeline *timeline, const Event *event, Moment *moment) {
    const ThreadLine *line = line_of(timeline, event->thread);
    *moment = event->sync >= line->sync_count
                  ? (Moment){line->clock.items[event->thread], line->lockset}
                  : line->moments.items[event->sync % KEPT_MOMENTS];
    return (uint64_t)event->sync + KEPT_MOMENTS >= line->sync_count;
}

bool timeline_orders(const Timeline *timeline, uint32_t earlier, uint32_t epoch, uint32_t later) {
    const Clock *clock = &timeline->threads.items[later]->clock;
    return earlier < clock->count && clock->items[earlier] >= epoch;
}

static const uint64_t *locks_of(const Timeline *timeline, uint32_t lockset, size_t *count) {
    *count = timeline->locksets.strings[lockset].length / sizeof(uint64_t);
    return (const uint64_t *)(const void *)interned_text(&timeline->locksets, lockset);
}

static bool keeps_out(const Timeline *timeline, uint32_t lockset, uint64_t lock) {
    size_t count = 0;
    const uint64_t *locks = locks_of(timeline, lockset, &count);
    while (count && (locks[count - 1] / 2 != lock / 2 || locks[count - 1] & lock & 1)) {
        count--;
    }
    return count > 0;
}

bool timeline_share_a_lock(const Timeline *timeline, uint32_t left, uint32_t right) {
    size_t count = 0;
    const uint64_t *locks = locks_of(timeline, left, &count);
    while (count && !keeps_out(timeline, right, locks[count - 1])) {
        count--;
    }
    return count > 0;
}

uint32_t timeline_refine(Timeline *timeline, uint32_t candidates, uint32_t held, bool writes) {
    uint64_t key = pair_key(candidates, held * 2 + writes);
    uint32_t refined = 0;
    if (!candidates || !held || int_map_get(&timeline->refinements, key, &refined)) {
        return refined;
    }
    uint64_t kept[MOST_LOCKS];
    size_t kept_count = 0;
    size_t count = 0;
    const uint64_t *locks = locks_of(timeline, held, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t lock = locks[i] / 2 * 2;
        if (!(writes && locks[i] & 1) &&
            (candidates == NONE || keeps_out(timeline, candidates, lock))) {
            kept[kept_count++] = lock;
        }
    }
    refined = intern_bytes(timeline->arena, &timeline->locksets, kept, kept_count * sizeof *kept);
    int_map_put(timeline->arena, &timeline->refinements, key, refined);
    return refined;
}
