// A recorded process: its events in the order in which they happened, and how it ended.
#pragma once

#include <signal.h>

#include "base/file.h"
#include "base/process.h"
#include "core/schedule.h"
#include "witness/trace/records.h"

#define NONE UINT32_MAX

enum {
    LONGEST_KEPT_TRACE = 400000 // In events. A longer one is read piece by piece.
};

// An access, a synchronisation operation, or a note whose place among those matters.
typedef struct {
    uint64_t object, size, value;
    uint64_t ordinal; // Which access since the thread last synchronised, from 1.
    uint32_t sync;    // How many synchronisation operations the thread has done before.
    uint32_t thread, site;
    uint8_t kind, flags;
} Event;

typedef Vec(Event) EventVec;

// An access that was recorded after later records.
typedef struct {
    uint64_t tick, object;
    uint32_t site;
    uint8_t size, kind, flags;
} LateAccess;

typedef struct {
    const char *name;
    uint32_t spawn_site;
    uint32_t sync_count, children;
    bool was_created, had_ended; // Before the window, if the trace is one.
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

// A thread came to a post, by its place among the launch's, for the `count`th time.
typedef struct {
    uint64_t post, count;
} Arrival;

typedef Vec(Arrival) ArrivalVec;

typedef struct {
    uint32_t caller, callee; // Sites: the call, and one in the function that it entered.
} TraceCall;

// A race that a run went on from. Its first side was held.
typedef struct {
    Arrival arrival;
    TraceFault race;
} SeenRace;

typedef struct {
    WireHeader header;
    Records records;
    ProcessName process;
    uint64_t event_count;
    Vec(LateAccess) late; // By their ticks.
    // Of a long trace, only those that lead to a fault: the last ones, and the earlier NOTE_STOPs.
    EventVec events;
    bool lacks_stops;
    bool has_free_sockets;   // Their input is taken to come from outside, at any time.
    uint32_t preamble_count; // If it is a window.
    Vec(TraceThread) threads;
    Vec(TraceModule) modules;
    Vec(TraceSite) sites; // The first stands for no place.
    StringVec words;      // Of each NOTE_WORDS.
    uint32_t last_thread; // It held the turn at the end.
    TraceFault fault;
    WireDivergence divergence; // 0 if the plan was followed.
    uint64_t diverged_step;
    Vec(SeenRace) sightings;
    ArrivalVec last_holds; // At a few different posts, the latest last.
    IndexVec refined_sites;
    Vec(TraceCall) calls;
    bool has_worked; // Some thread but the first has ended, or come back from a wait.
    int exit_status;

    // Of the whole command.
    ProcessEnd end;
    int end_code;
    const char *output; // The end of what the program printed, if that was kept.
} Trace;

// C lets a handler share a `volatile sig_atomic_t`, and a trace can't tell one from an int.
static inline bool event_may_be_signal_flag(const Event *event) {
    return event->flags & FLAG_IN_HANDLER && event->size == sizeof(int);
}

// A crash before the first thread is no matter of scheduling.
static inline bool trace_has_fault_of_threads(const Trace *trace) {
    return trace->fault.kind && (trace->threads.count > 1 || trace->fault.kind == FAULT_DEADLOCK);
}

// Its steps then depend on when its peers speak.
static inline bool trace_talks_to_others(const Trace *trace) {
    return trace->header.follows_wall_clock && trace->header.facts & (FACT_BOUND | FACT_TALKED);
}

// Of the whole command. The kill may have come in the middle of describing the fault.
static inline bool trace_was_killed(const Trace *trace) {
    return trace->end == PROCESS_SIGNALLED && trace->end_code == SIGKILL;
}

static inline bool trace_is_long(const Trace *trace) {
    return trace->event_count > LONGEST_KEPT_TRACE;
}

// The innermost line of a site; unknown if it has none.
Location trace_site_location(const Trace *trace, uint32_t site);
// What a run shows of that rule; 0 if no run can.
WireFault fault_of_rule(Rule rule);
// "thread main.1 is blocked", given the thread of the step that could not be followed.
const char *trace_describe_divergence(Arena *arena, const Trace *trace, const char *thread);
// "exited with status 0", "deadlocked" and so on.
const char *trace_describe_end(Arena *arena, const Trace *trace);
