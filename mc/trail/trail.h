// What a model prints as it follows a path, and where that leaves each thread.
#pragma once

#include "core/finding.h"
#include "extract/promela/model.h"

#define NO_CYCLE UINT32_MAX

// See runtime/model/terms.h.
typedef struct {
    int did;
    uint32_t thread, site;
    int value;
    const char *text; // Of DID_NETWORK, its words up to a newline; of DID_LAUNCH, a name.
} ModelEvent;

typedef struct {
    Vec(ModelEvent) events;
    uint32_t cycle_start; // The events from here on repeat for ever; or NO_CYCLE.
} Trail;

// Fails unless the line is an event that fits the model.
bool event_parse(const Model *model, const char *line, ModelEvent *event);
// Those of a DID_NETWORK; NULL if it has none.
const char *event_words(Arena *arena, const ModelEvent *event);
Trail trail_parse(Arena *arena, const Model *model, const char *output);

typedef struct {
    const char *name;
    uint32_t spawn_site, start_site;
    IndexVec calls;        // Their sites, from the outermost.
    Vec(ModelEvent) holds; // The acquisitions that it has not released.
    ModelEvent pause;      // Its last.
    uint32_t children, process;
    bool has_ended, is_idle;
} TrailThread;

// Starts as `{arena}`.
typedef struct {
    Arena *arena;
    Vec(TrailThread) threads;
} Standing;

// The thread, which is added if it is new.
TrailThread *standing_thread(Standing *standing, uint32_t thread);
void standing_take(Standing *standing, const ModelEvent *event, const ModelEvent *before);
// After the first `count` events.
Standing standing_after(Arena *arena, const Trail *trail, uint32_t count);

// Calls on the network mostly lie in small helpers, so one is known by where that was called from.
typedef struct {
    uint64_t path; // Tells apart the chains of calls that lead to it.
    uint32_t site; // The last of those calls, if the thread is within one; else its own.
} CallPlace;

CallPlace standing_place(Standing *standing, const ModelEvent *event);

// The first site stands for no place, and has no function.
static inline const char *site_function(const ModelSite *site) {
    return site->function ? site->function : "?";
}

static inline bool did_synchronise(int did) {
    return did >= DID_START;
}

static inline bool did_access(int did) {
    return did >= DID_READ && did <= DID_FREE;
}

static inline bool did_choose(int did) {
    return did >= DID_CHOOSE && did <= DID_FARE;
}

static inline int fault_kind(const ModelEvent *fault) {
    return fault->value % FAULT_THREAD;
}
