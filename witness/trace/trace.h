// A recorded run: its events in the order in which they happened, and how it ended.
#pragma once

#include "base/file.h"
#include "base/process.h"
#include "core/finding.h"
#include "runtime/wire.h"

#define NONE UINT32_MAX

// An access, a synchronisation operation, or a NOTE_STOP, NOTE_FRESH or NOTE_HANDLER.
typedef struct {
    uint64_t object, size, value;
    uint64_t ordinal; // Which access since the thread last synchronised, from 1.
    uint32_t sync;    // How many synchronisation operations the thread has done before.
    uint32_t thread, site;
    uint8_t kind, flags;
} Event;

typedef struct {
    const char *name;
    uint32_t spawn_site;
    uint32_t sync_count;
} TraceThread;

typedef struct {
    const char *path;
    uint64_t base;
} TraceModule;

typedef struct {
    uint32_t module;
    uint64_t offset;
    FrameVec frames; // From the innermost inlined function out; empty if nothing is known.
} TraceSite;

typedef struct {
    uint64_t lock;
    uint32_t site;
    bool shared;
} TraceHold;

// A thread's part in a fault.
typedef struct {
    Event event;    // What it stands before.
    IndexVec stack; // Sites, from the innermost.
    Vec(TraceHold) held;
} TraceSide;

typedef struct {
    WireFault kind; // 0 for none.
    int signal_number;
    const char *text; // The condition of a failed assertion.
    Vec(TraceSide) sides;
} TraceFault;

typedef struct {
    WireHeader header;
    Vec(Event) events;
    Vec(TraceThread) threads;
    Vec(TraceModule) modules;
    Vec(TraceSite) sites; // The first stands for no place.
    StringVec words;      // Of each NOTE_WORDS.
    uint32_t last_thread; // It held the turn at the end.
    TraceFault fault;
    WireDivergence divergence; // 0 if the plan was followed.
    uint64_t diverged_step;

    ProcessEnd end;
    int end_code;
    const char *output; // The end of what the program printed, if that was kept.
} Trace;

// Reads the header and the records of a trace file, but gives the sites no frames. `name`
// describes the file in errors.
bool trace_decode(Arena *arena, const char *name, FileContents file, Trace *trace, Error *error);

// The innermost line of a site; unknown if it has none.
Location trace_site_location(const Trace *trace, uint32_t site);
// What a run shows of that rule; 0 if no run can.
WireFault fault_of_rule(Rule rule);
// "thread main.1 is blocked", given the thread of the step that could not be followed.
const char *trace_describe_divergence(Arena *arena, const Trace *trace, const char *thread);
// "exited with status 0", "deadlocked" and so on.
const char *trace_describe_end(Arena *arena, const Trace *trace);
