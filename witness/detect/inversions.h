// Two locks that two threads take in opposite orders, however far apart in a run.
#pragma once

#include "base/map.h"
#include "witness/detect/timeline.h"

typedef struct {
    Event acquire;
    TraceHold held;
    Moment moment;
    uint32_t position;
} Nesting;

typedef struct {
    Nesting sides[2]; // The earlier first.
} Inversion;

typedef Vec(Inversion) InversionVec;

// It starts as zero but for the first two.
typedef struct {
    Arena *arena;
    Timeline *timeline;
    InversionVec found; // One for each pair of sites.

    Vec(struct Holds) holds; // For each thread.
    IntMap nesting_of, inversion_of;
    Vec(Nesting) nestings; // The latest for each ordered pair of locks.
} Inversions;

// Takes an acquire or an unlock, before the timeline does.
void inversions_take(Inversions *inversions, const Event *event, uint32_t position);
