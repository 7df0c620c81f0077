// The sentence that heads a finding from a run, and the subject by which its cause is known.
#pragma once

#include "witness/trace/trace.h"

// A side, with what it was made from.
typedef struct {
    Side side;
    const char *subject; // Of what it touches or awaits; may be NULL.
    const TraceSide *stood;
} Stand;

typedef Vec(Stand) StandVec;

static inline const char *quoted_or(Arena *arena, const char *name, const char *otherwise) {
    return name ? arena_printf(arena, "`%s`", name) : otherwise;
}

// Sets the message and subject for the finding's rule. `fault` is read for assertions and crashes.
void wording_fill(Arena *arena, const TraceFault *fault, StandVec *stands, Finding *finding);
