// The user's own names for what an event touches, from the source where it is at hand, and else
// from the binary.
#pragma once

#include "core/access_index.h"
#include "witness/trace/symbols.h"
#include "witness/trace/trace.h"

typedef struct {
    Arena *arena; // Owns all that is returned, which therefore outlives the trace.
    const Trace *trace;
    const AccessIndex *accesses;
    Symbols *symbols; // May be NULL.
} Namer;

typedef struct {
    Location at;          // The exact range where the source gives one.
    const char *spelling; // NULL if nothing is known.
    const char *subject;  // As in Finding, or NULL.
} Named;

// For an access, or an operation on a lock, condition variable, semaphore or barrier.
Named name_event(const Namer *namer, const Event *event);
// Whether what the event reads decides if the program fails.
bool name_is_critical(const AccessIndex *accesses, const Trace *trace, const Event *event);
Location name_site(const Namer *namer, uint32_t site);
const char *name_thread(const Namer *namer, uint64_t thread);
// Appends the functions around a site, from the innermost.
void name_frames(const Namer *namer, uint32_t site, FrameVec *path);
