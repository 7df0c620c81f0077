// The first pass over a process's records: all that a trace holds but its events.
#pragma once

#include "witness/trace/trace.h"

// It starts as zero but for the first three.
typedef struct {
    Arena *arena;
    Trace *trace;
    RecordReader reader;
    bool is_late; // Of the last record: an access that ran before an earlier record.
    uint64_t tick;
    TraceFault *described;
} Scanner;

// Goes on to the next record that is an event or a NOTE_TURN, and puts what it passes into the
// trace. Returns false at the end for now, or at damage, which the reader then tells.
bool scanner_next(Scanner *scanner);

// Scans all of `trace->records`. `name` describes the file in errors. Unless it `keeps_late`
// accesses, the events can't be read afterwards.
bool trace_scan(Arena *arena, const char *name, bool keeps_late, Trace *trace, Error *error);

static inline bool record_is_event(unsigned kind) {
    return kind <= EVENT_OUTPUT || (kind >= NOTE_STOP && kind <= NOTE_HANDLER) ||
           (kind >= NOTE_RELEASE && kind <= NOTE_FENCE);
}
