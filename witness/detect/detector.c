#include "witness/detect/detector.h"

#include "witness/trace/events.h"

enum {
    GRANULE = 8,
    PAGE = 4096,
    REMEMBERED = 4, // Accesses for each granule.
    LONGEST_SCAN = 4096,
    MOST_CELLS = 2 << 20,
    MOST_PAGES = 1 << 16,
};

typedef struct {
    uint32_t thread, site, position;
    Moment moment;
    uint8_t kind, flags;
    uint8_t bytes; // A bit for each; none in an empty place.
} Remembered;

// The states of Eraser.
typedef enum {
    CELL_VIRGIN,
    CELL_EXCLUSIVE,
    CELL_SHARED,
    CELL_MODIFIED,
} CellState;

typedef struct {
    Remembered accesses[REMEMBERED];
    uint32_t candidates; // The lockset; or while the cell is exclusive, its thread.
    uint8_t state, next;
} Cell;

struct Detector {
    Arena *arena;
    DetectorKind kind;
    Timeline *timeline;
    IntMap page_of;
    Vec(uint32_t *) pages; // For each granule, its cell or 0.
    Vec(Cell) cells;
    IndexVec free_cells;
    IntMap meeting_of;
    MeetingVec meetings;
    Inversions inversions;
    uint32_t position; // Counts the events, and may wrap.
    bool is_full, has_news;
};

Detector *detector_create(Arena *arena, DetectorKind kind) {
    Detector *detector = arena_new(arena, Detector);
    *detector = (Detector){arena, kind, timeline_create(arena, kind)};
    detector->inversions = (Inversions){arena, detector->timeline};
    vec_push(arena, &detector->cells, (Cell){0});
    return detector;
}

static uint32_t *page_around(Detector *detector, uint64_t address, bool creates) {
    uint32_t index = 0;
    if (int_map_get(&detector->page_of, address / PAGE, &index)) {
        return detector->pages.items[index];
    }
    if (!creates || detector->pages.count == MOST_PAGES) {
        return NULL;
    }
    int_map_put(detector->arena, &detector->page_of, address / PAGE, detector->pages.count);
    vec_push(detector->arena, &detector->pages,
             arena_array(detector->arena, uint32_t, PAGE / GRANULE));
    return vec_last(&detector->pages);
}

static Cell *cell_at(Detector *detector, uint64_t address) {
    uint32_t *page = page_around(detector, address, true);
    uint32_t *slot = page ? &page[address % PAGE / GRANULE] : NULL;
    if (slot && !*slot && detector->free_cells.count) {
        *slot = vec_pop(&detector->free_cells);
        detector->cells.items[*slot] = (Cell){0};
    } else if (slot && !*slot && detector->cells.count < MOST_CELLS) {
        *slot = detector->cells.count;
        vec_push(detector->arena, &detector->cells, (Cell){0});
    }
    detector->is_full |= !slot || !*slot;
    return slot && *slot ? &detector->cells.items[*slot] : NULL;
}

static void forget(Detector *detector, const Event *range) {
    uint64_t end = range->object + (range->size < UINT32_MAX ? range->size : UINT32_MAX);
    for (uint64_t at = range->object, next = 0; at < end && at >= range->object; at = next) {
        uint32_t *page = page_around(detector, at, false);
        next = (at | (PAGE - 1)) + 1;
        for (; page && at < next && at < end; at += GRANULE) {
            uint32_t *slot = &page[at % PAGE / GRANULE];
            if (*slot) {
                vec_push(detector->arena, &detector->free_cells, *slot);
                *slot = 0;
            }
        }
    }
}

static void follow_eraser(Detector *detector, Cell *cell, const Remembered *access) {
    bool writes = wire_writes(access->kind);
    if (cell->state == CELL_VIRGIN) {
        cell->state = CELL_EXCLUSIVE;
        cell->candidates = access->thread;
    } else if (cell->state != CELL_EXCLUSIVE || cell->candidates != access->thread) {
        cell->candidates = timeline_refine(detector->timeline,
                                           cell->state == CELL_EXCLUSIVE ? NONE : cell->candidates,
                                           access->moment.lockset, writes);
        cell->state = writes || cell->state == CELL_MODIFIED ? CELL_MODIFIED : CELL_SHARED;
    }
}

static bool is_ordered(const Detector *detector, const Remembered *earlier, uint32_t thread) {
    return timeline_orders(detector->timeline, earlier->thread, earlier->moment.epoch, thread);
}

static Event event_of(const Remembered *access, uint64_t granule) {
    return (Event){granule + (unsigned)__builtin_ctz(access->bytes),
                   (unsigned)__builtin_popcount(access->bytes),
                   .thread = access->thread,
                   .site = access->site,
                   .kind = access->kind,
                   .flags = access->flags};
}

static uint64_t key_of(uint32_t site, uint32_t other_site) {
    return site < other_site ? pair_key(site, other_site) : pair_key(other_site, site);
}

static void meet(Detector *detector, const Cell *cell, const Remembered *earlier,
                 const Remembered *later, const Event *event, uint64_t granule) {
    bool is_guarded =
        timeline_share_a_lock(detector->timeline, earlier->moment.lockset, later->moment.lockset);
    bool is_flagged = !is_guarded && (detector->kind == DETECTOR_ERASER
                                          ? cell->state == CELL_MODIFIED && !cell->candidates
                                          : !is_ordered(detector, earlier, later->thread));
    uint64_t key = key_of(earlier->site, later->site);
    uint32_t index =
        int_map_get_or_put(detector->arena, &detector->meeting_of, key, detector->meetings.count);
    bool is_new = index == detector->meetings.count;
    if (is_new) {
        vec_push(detector->arena, &detector->meetings, (Meeting){0});
    }
    Meeting *meeting = &detector->meetings.items[index];
    if (is_new || (is_flagged && !meeting->is_flagged)) {
        *meeting = (Meeting){
            {event_of(earlier, granule), *event}, UINT32_MAX, is_flagged, meeting->was_unguarded};
        detector->has_news |= is_flagged;
    }
    if (is_flagged && later->position - earlier->position < meeting->distance) {
        meeting->distance = later->position - earlier->position;
    }
    meeting->was_unguarded |= !is_guarded;
}

// Higher for a place whose access can best be spared.
static unsigned spare(const Detector *detector, const Remembered *old, const Remembered *new) {
    bool is_covered =
        !(old->bytes & ~new->bytes) && (wire_writes(new->kind) || !wire_writes(old->kind));
    if (old->thread == new->thread && old->site == new->site && old->kind == new->kind &&
        old->bytes) {
        return is_covered ? 5 : 2;
    }
    return !old->bytes                                                            ? 4
           : !is_covered                                                          ? 0
           : old->thread == new->thread || is_ordered(detector, old, new->thread) ? 3
                                                                                  : 1;
}

static void touch(Detector *detector, const Event *event, uint64_t granule, Remembered access) {
    Cell *cell = cell_at(detector, granule);
    if (!cell) {
        return;
    }
    if (detector->kind == DETECTOR_ERASER) {
        follow_eraser(detector, cell, &access);
    }
    Remembered *place = &cell->accesses[cell->next++ % REMEMBERED];
    unsigned best = 0;
    for (Remembered *other = cell->accesses; other < cell->accesses + REMEMBERED; other++) {
        if (other->bytes & access.bytes && other->thread != access.thread &&
            wire_kinds_race(other->kind, access.kind)) {
            meet(detector, cell, other, &access, event, granule);
        }
        unsigned own = spare(detector, other, &access);
        place = own > best ? other : place;
        best = own > best ? own : best;
    }
    *place = access;
}

static void take_access(Detector *detector, const Event *event) {
    Remembered access = {event->thread, event->site, detector->position, .kind = event->kind,
                         event->flags};
    if (event_may_be_signal_flag(event) ||
        !timeline_moment(detector->timeline, event, &access.moment)) {
        return;
    }
    uint64_t end = event->object + (event->size < LONGEST_SCAN ? event->size : LONGEST_SCAN);
    for (uint64_t at = event->object; at < end && at >= event->object;
         at = (at | (GRANULE - 1)) + 1) {
        uint64_t length = end - at < GRANULE ? end - at : GRANULE;
        access.bytes = (uint8_t)(((1U << length) - 1) << at % GRANULE);
        touch(detector, event, at - at % GRANULE, access);
    }
}

bool detector_take(Detector *detector, const Event *event) {
    detector->has_news = false;
    detector->position++;
    if (event->kind == NOTE_FRESH) {
        forget(detector, event);
    } else if (wire_is_access(event->kind)) {
        take_access(detector, event);
    } else if (event->kind != NOTE_STOP) {
        if ((wire_is_acquire(event->kind) || event->kind == EVENT_UNLOCK) &&
            !(event->flags & FLAG_FAILED)) {
            inversions_take(&detector->inversions, event, detector->position);
        }
        timeline_acquire(detector->timeline, event);
        if (wire_is_atomic(event->kind)) {
            take_access(detector, event);
        }
        timeline_release(detector->timeline, event);
    }
    return detector->has_news;
}

const MeetingVec *detector_meetings(const Detector *detector) {
    return &detector->meetings;
}

bool detector_flags(const Detector *detector, uint32_t site, uint32_t other_site) {
    uint32_t index = 0;
    return int_map_get(&detector->meeting_of, key_of(site, other_site), &index) &&
           detector->meetings.items[index].is_flagged;
}

const InversionVec *detector_inversions(const Detector *detector) {
    return &detector->inversions.found;
}

bool detector_is_full(const Detector *detector) {
    return detector->is_full;
}

const char *detector_title(DetectorKind kind) {
    static const char *const titles[] = {
        [DETECTOR_HYBRID] = "the hybrid detector",
        [DETECTOR_HB] = "the happens-before detector",
        [DETECTOR_ERASER] = "the Eraser detector",
    };
    return titles[kind];
}

Detector *detector_run(Arena *arena, DetectorKind kind, const Trace *trace) {
    Detector *detector = detector_create(arena, kind);
    EventCursor cursor = events_open(trace);
    for (Event event; events_next(&cursor, &event);) {
        detector_take(detector, &event);
    }
    events_close(&cursor);
    return detector;
}
