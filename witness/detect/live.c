#include "witness/detect/live.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "witness/trace/recording.h"
#include "witness/trace/scan.h"

enum {
    KEPT_STRETCHES = 1 << 16,
    RECORDS_AT_ONCE = 500000,
};

// From its tick on, accesses are those of this thread after so many of its operations.
typedef struct {
    uint64_t tick;
    uint32_t thread, sync;
} Stretch;

typedef struct {
    Arena *arena;
    const volatile WireHeader *header;
    size_t mapped_size;
    Trace trace;
    Scanner scanner;
    Detector *detector;
    Vec(Stretch) stretches; // A ring.
    uint64_t stretch_count;
    Vec(bool) is_told; // By meeting.
} Follower;

struct LiveDetector {
    Arena *arena;
    const char *path;
    Symbols *symbols;
    LiveListener listener;
    Vec(Follower *) followers; // NULL once the process is gone.
};

LiveDetector *live_open(const char *path, Symbols *symbols, const LiveListener *listener) {
    Arena *arena = arena_create();
    LiveDetector *live = arena_new(arena, LiveDetector);
    *live = (LiveDetector){arena, path, symbols, *listener};
    return live;
}

static void drop(Follower **follower) {
    if (*follower) {
        munmap((void *)(*follower)->header, (*follower)->mapped_size);
        arena_destroy((*follower)->arena);
        *follower = NULL;
    }
}

void live_close(LiveDetector *live) {
    vec_each(follower, &live->followers) {
        drop(follower);
    }
    arena_destroy(live->arena);
}

static bool find_next_process(LiveDetector *live) {
    Arena *arena = arena_create();
    Follower *follower = arena_new(arena, Follower);
    follower->arena = arena;
    follower->header = recording_map(recording_file(arena, live->path, live->followers.count), true,
                                     &follower->mapped_size);
    if (!follower->header) {
        arena_destroy(arena);
        return false;
    }
    // Until it has a record, the file may not have its full length.
    uint64_t start = follower->header->records_start;
    if (follower->mapped_size <= start) {
        drop(&follower);
        return false;
    }
    follower->scanner = (Scanner){
        arena, &follower->trace, {{(const uint8_t *)follower->header + start, 0, RECORDS_MAPPED}}};
    follower->detector = detector_create(arena, live->listener.kind);
    vec_push(live->arena, &live->followers, follower);
    return true;
}

static void begin_stretch(Follower *follower, uint64_t tick) {
    uint32_t thread = follower->trace.last_thread;
    Stretch stretch = {tick, thread, follower->trace.threads.items[thread].sync_count};
    if (follower->stretches.count < KEPT_STRETCHES) {
        vec_push(follower->arena, &follower->stretches, stretch);
    }
    follower->stretches.items[follower->stretch_count++ % KEPT_STRETCHES] = stretch;
}

static const Stretch *stretch_around(const Follower *follower, uint64_t tick) {
    uint64_t first = follower->stretch_count - follower->stretches.count;
    uint64_t low = first;
    for (uint64_t high = follower->stretch_count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (follower->stretches.items[middle % KEPT_STRETCHES].tick < tick) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > first ? &follower->stretches.items[(low - 1) % KEPT_STRETCHES] : NULL;
}

static void tell_news(LiveDetector *live, Follower *follower) {
    Trace *trace = &follower->trace;
    const MeetingVec *meetings = detector_meetings(follower->detector);
    while (follower->is_told.count < meetings->count) {
        vec_push(follower->arena, &follower->is_told, false);
    }
    for (uint32_t i = 0; i < meetings->count; i++) {
        const Meeting *meeting = &meetings->items[i];
        if (!meeting->is_flagged || follower->is_told.items[i]) {
            continue;
        }
        follower->is_told.items[i] = true;
        for (int side = 0; side < 2; side++) {
            TraceSite *site = &trace->sites.items[meeting->events[side].site];
            if (site->module != NONE) {
                site->frames = symbols_frames(
                    live->symbols, trace->modules.items[site->module].path, site->offset);
            }
        }
        live->listener.tell(live->listener.context, trace, meeting);
    }
}

static void take_record(LiveDetector *live, Follower *follower, const WireRecord *record) {
    const Trace *trace = &follower->trace;
    bool is_sync = wire_is_sync(record->kind);
    Stretch now = {0, trace->last_thread,
                   trace->threads.items[trace->last_thread].sync_count - is_sync};
    const Stretch *stretch =
        follower->scanner.is_late ? stretch_around(follower, record->tick) : &now;
    if (is_sync || record->kind == NOTE_TURN) {
        begin_stretch(follower, record->tick);
    }
    if (stretch && record->kind != NOTE_TURN &&
        detector_take(follower->detector,
                      &(Event){record->object, record->size, record->value, 0, stretch->sync,
                               stretch->thread, record->site, record->kind, record->flags})) {
        tell_news(live, follower);
    }
}

// Returns whether all that the process will ever write has been taken.
static bool follow(LiveDetector *live, Follower *follower, bool is_over) {
    const volatile WireHeader *header = follower->header;
    bool is_gone = is_over || (kill((pid_t)header->process, 0) != 0 && errno == ESRCH);
    uint64_t end = __atomic_load_n(&header->records_end, __ATOMIC_ACQUIRE);
    RecordReader *reader = &follower->scanner.reader;
    uint64_t start = (uint64_t)(reader->source.data - (const uint8_t *)header);
    reader->source.size = end >= start && end <= follower->mapped_size ? end - start : 0;
    for (uint64_t taken = 0; is_over || taken < RECORDS_AT_ONCE; taken++) {
        if (!scanner_next(&follower->scanner)) {
            return is_gone;
        }
        take_record(live, follower, &reader->record);
    }
    return false;
}

void live_catch_up(LiveDetector *live, bool is_over) {
    for (uint32_t i = 0; i < live->followers.count || find_next_process(live); i++) {
        if (live->followers.items[i] && follow(live, live->followers.items[i], is_over)) {
            drop(&live->followers.items[i]);
        }
    }
}
