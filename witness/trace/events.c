#include "witness/trace/events.h"

#include "witness/trace/scan.h"

enum {
    KEPT_TAIL = 50000,
    MOST_STOPS = 50000, // A schedule with more steps is of no use to anyone.
};

typedef struct ThreadCounts {
    uint64_t ordinal_base; // The tick at its ordinal 0, were it running all along.
    uint64_t parked_ordinal;
    uint32_t sync_count;
} ThreadCounts;

EventCursor events_open(const Trace *trace) {
    Arena *arena = arena_create();
    return (EventCursor){
        arena, trace, {trace->records}, arena_array(arena, ThreadCounts, trace->threads.count)};
}

void events_close(EventCursor *cursor) {
    record_reader_close(&cursor->reader);
    arena_destroy(cursor->arena);
}

static bool find_timely_record(EventCursor *cursor) {
    const WireRecord *record = &cursor->reader.record;
    while (!cursor->has_record && record_reader_next(&cursor->reader)) {
        cursor->has_record = wire_is_access(record->kind)
                                 ? record->tick > cursor->tick
                                 : record_is_event(record->kind) || record->kind == NOTE_TURN;
    }
    return cursor->has_record;
}

static void pass_turn(EventCursor *cursor, const WireRecord *record) {
    ThreadCounts *from = &cursor->counts[cursor->thread];
    ThreadCounts *next = &cursor->counts[record->object];
    from->parked_ordinal = record->tick - from->ordinal_base;
    next->ordinal_base = record->tick - next->parked_ordinal;
    cursor->thread = (uint32_t)record->object;
}

static Event event_of(EventCursor *cursor, const WireRecord *record) {
    ThreadCounts *counts = &cursor->counts[cursor->thread];
    uint64_t ordinal = record->tick - counts->ordinal_base + !wire_is_access(record->kind);
    Event event = {record->object, record->size, record->value, ordinal,      counts->sync_count,
                   cursor->thread, record->site, record->kind,  record->flags};
    if (wire_is_sync(record->kind)) {
        counts->sync_count++;
        counts->ordinal_base = record->tick;
    }
    return event;
}

// An access comes before every other record of its tick.
bool events_next(EventCursor *cursor, Event *event) {
    const Trace *trace = cursor->trace;
    const WireRecord *record = &cursor->reader.record;
    while (find_timely_record(cursor)) {
        if (cursor->late_taken < trace->late.count &&
            trace->late.items[cursor->late_taken].tick <= record->tick) {
            const LateAccess *late = &trace->late.items[cursor->late_taken++];
            *event =
                event_of(cursor, &(WireRecord){late->kind, late->flags | FLAG_NO_VALUE, late->site,
                                               late->tick, late->object, late->size});
            return true;
        }
        cursor->has_record = false;
        cursor->tick = record->tick;
        if (record->kind != NOTE_TURN) {
            *event = event_of(cursor, record);
            return true;
        }
        pass_turn(cursor, record);
    }
    return false;
}

void trace_keep_events(Arena *arena, Trace *trace) {
    uint64_t first_kept = trace_is_long(trace) ? trace->event_count - KEPT_TAIL : 0;
    if (first_kept && !trace->fault.kind) {
        trace->lacks_stops = true;
        return;
    }
    vec_reserve(arena, &trace->events, trace->event_count - first_kept);
    EventCursor cursor = events_open(trace);
    Event event;
    for (uint64_t index = 0; events_next(&cursor, &event); index++) {
        if (index >= first_kept || (event.kind == NOTE_STOP && trace->events.count < MOST_STOPS)) {
            vec_push(arena, &trace->events, event);
        } else {
            trace->lacks_stops |= event.kind == NOTE_STOP;
        }
    }
    events_close(&cursor);
}
