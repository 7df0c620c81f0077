// The events of a scanned trace, one by one in the order in which they happened.
#pragma once

#include "witness/trace/trace.h"

typedef struct {
    Arena *arena;
    const Trace *trace;
    RecordReader reader;
    struct ThreadCounts *counts;
    uint32_t thread, late_taken;
    uint64_t tick;
    bool has_record; // The reader's is still to be given.
} EventCursor;

EventCursor events_open(const Trace *trace);
bool events_next(EventCursor *cursor, Event *event);
void events_close(EventCursor *cursor);

// Fills in `trace->events`.
void trace_keep_events(Arena *arena, Trace *trace);
