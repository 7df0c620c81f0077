// The orders of accesses that directed search tries to bring about:
//  - two threads at the sides of a race, as in RaceFuzzer;
//  - each other write that a critical read could see, before or after it, as in ConSeq;
//  - a free or a close before another thread's use, as in 2ndStrike;
//  - another thread's access between two of one thread's.
#pragma once

#include "core/access_index.h"
#include "mc/explore/transcript.h"

typedef struct {
    Aim aim;
    uint32_t weight, tries;
} Quarry;

typedef struct {
    LocationVec suspects;        // The lines of candidates that are still unproved.
    const AccessIndex *accesses; // It says which reads are critical.
    Vec(Quarry) all;
    IntMap known;
} Aims;

void aims_learn(Aims *aims, Atlas *atlas, const Journal *journal);
void aims_add_race(Aims *aims, Arena *arena, SiteKey left, SiteKey right);
// The one that has been tried least for its weight. False if all have been tried enough.
bool aims_take(Aims *aims, Aim *aim);
