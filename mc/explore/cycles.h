// Livelock and starvation: a run that comes back to a state, fairly, with a thread getting nowhere.
// A cycle is fair if every thread that could go on at some time in it does.
#pragma once

#include "mc/explore/transcript.h"
#include "witness/replay/names.h"

typedef struct {
    uint32_t first, last; // Turns with the same state.
    uint64_t signature;
} Cycle;

// If the program `can_end`, every fair cycle counts. Else it may loop by design.
bool cycle_find(Arena *arena, const Journal *journal, bool can_end, Cycle *cycle);
// The stem, and then the cycle many times over.
Script cycle_script(Arena *arena, const Journal *journal, const Cycle *cycle);
// Of a run by that script: the stem and three laps, with their marks. Returns false if the run did
// not keep to the cycle.
bool cycle_launch(Arena *arena, Atlas *atlas, const Journal *pumped, const Cycle *cycle,
                  Launch *launch);
// The namer's trace is a transcript of the journal.
Finding cycle_describe(const Namer *namer, const Journal *journal, const Cycle *cycle);
