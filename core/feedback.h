// What runs and static analysis tell each other, by source line.
#pragma once

#include "base/vec.h"
#include "core/location.h"

// A call through a pointer, or the start of a thread.
typedef struct {
    Location at;
    const char *callee; // NULL for a call of which static analysis knows no target.
} PointerCall;

typedef Vec(PointerCall) PointerCallVec;

typedef struct {
    PointerCallVec seen_calls;  // From runs: those that static analysis had missed.
    PointerCallVec known_calls; // From static analysis: each target that it knows.
    LocationVec local_lines;    // From static analysis: no other thread can reach their memory.
} Feedback;
